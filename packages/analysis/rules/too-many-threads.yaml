# Each worker of a pool has its own BLAS threads, and together they outnumber the cores.
id: too-many-threads
priority: 1
explains: [cpu-starved, sync-waiting, kernel-bound, too-many-workers]
pattern: farm
let:
  target: max(1, floor(cpu.usableCores / farm.workers))
when: has(metric.team.blasThreads) && knob.threads > target && cpu.waitingThreads > 0.4 * cpu.usableCores && !farm.draining
for: 1s
say: "{farm.workers} workers with {knob.threads} BLAS threads each share {cpu.usableCores} cores."
action:
  knob: threads
  value: target
  gain: 1 / max(0.1, 1 - account.spinningShare - account.kernelShare)
tests:
  - name: every worker has a thread for each core
    given:
      {
        knob.threads: 8,
        metric.team.blasThreads: 64,
        farm.workers: 8,
        cpu.usableCores: 8,
        cpu.waitingThreads: 50,
        farm.draining: false,
      }
    expect: { threads: 1 }
  - name: tasks that make no use of them
    given:
      {
        knob.threads: 8,
        metric.team.blasThreads: 64,
        farm.workers: 8,
        cpu.usableCores: 8,
        cpu.waitingThreads: 0,
        farm.draining: false,
      }
    expect: quiet
