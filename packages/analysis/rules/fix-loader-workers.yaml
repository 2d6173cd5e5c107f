# A GPU waits for data, and the command sets how many processes load it. Enough of them prepare a batch in the time that the GPU takes for one.
id: fix-loader-workers
let:
  now: max(1, job.loaderWorkers)
  room: "finding.kind == 'slow-loaders' ? 4 * now : max(1, floor(cpu.usableCores / max(1, round(metric.gpu.processes))))"
  workers: min(room, ceil(now / max(0.05, 1 - finding.cost)))
  # Loading that ran between the GPU's steps now runs beside them.
  gain: "job.loaderWorkers == 0 ? 1 / max(1 - finding.cost, finding.cost / workers) : min(1 / max(0.05, 1 - finding.cost), workers / now)"
when: >-
  workers > job.loaderWorkers
  && (finding.kind in ['loaders', 'slow-loaders'] || (finding.kind in ['one-thread', 'threads', 'input', 'asleep'] && job.loaderWorkers == 0))
say: "Set {job.loaderOption} to {workers}, so that batches are ready before the GPU needs them (num_workers). A sweep finds the best value."
fix:
  for: gpu-starved
  options: { "{job.loaderOption}": "{workers}" }
  gain: gain
tests:
  - given:
      {
        finding.kind: loaders,
        finding.cost: 0.75,
        job.loaderOption: --workers,
        job.loaderWorkers: 2,
        cpu.usableCores: 16,
        metric.gpu.processes: 1,
      }
    expect: fires
    say: "Set --workers to 8, so that batches are ready before the GPU needs them (num_workers). A sweep finds the best value."
  - given:
      {
        finding.kind: one-thread,
        finding.cost: 0.75,
        job.loaderOption: --workers,
        job.loaderWorkers: 2,
        cpu.usableCores: 16,
        metric.gpu.processes: 1,
      }
    expect: quiet
