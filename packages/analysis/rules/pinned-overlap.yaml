# Threads queue for the CPUs that they are pinned to, while others stand idle.
id: pinned-overlap
explains: [cpu-starved, sync-waiting, load-imbalance]
let:
  threads: round(cpu.cores + cpu.waitingThreads)
  idle: round(host.idleCoresElsewhere)
when: cpu.waitingThreads > 0.6 && host.idleCoresElsewhere > 0.5 && threads > 1
for: 2s
say: >-
  {threads} busy threads are pinned together on CPU {affinity.cpus},
  while {idle == 1 ? 'another core is' : string(idle) + ' other cores are'} idle.
action: { knob: affinity, value: affinity.allowed }
tests:
  - name: four threads on one of two cores
    given:
      {
        cpu.cores: 1,
        cpu.waitingThreads: 3,
        host.idleCoresElsewhere: 0.97,
        affinity.cpus: "0",
        affinity.allowed: "0-1",
      }
    expect: { affinity: "0-1" }
    say: "4 busy threads are pinned together on CPU 0, while another core is idle."
  - name: the other cores are taken
    given: { cpu.cores: 1, cpu.waitingThreads: 3, host.idleCoresElsewhere: 0.1 }
    expect: quiet
  - name: one pinned thread has its core to itself
    given: { cpu.cores: 1, cpu.waitingThreads: 0.01, host.idleCoresElsewhere: 0 }
    expect: quiet
