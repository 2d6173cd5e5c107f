# Each worker starts a full set of OpenMP or BLAS threads.
id: fix-nested-threads
let:
  each: max(1, floor(cpu.usableCores / round(metric.team.processes)))
  live: "has(finding.runtime) && finding.runtime == 'python' ? ' Under --tunable, that can be done while it runs.' : ''"
when: finding.kind == 'threads' && metric.team.processes > 0.5
say: "Set OMP_NUM_THREADS={each}, and the same for BLAS, so that all the threads together fit the cores.{live}"
fix:
  for: cpu-starved
  env: { OMP_NUM_THREADS: "{each}", OPENBLAS_NUM_THREADS: "{each}", MKL_NUM_THREADS: "{each}" }
tests:
  - given: { finding.kind: threads, metric.team.processes: 4, cpu.usableCores: 8 }
    expect: fires
    say: "Set OMP_NUM_THREADS=2, and the same for BLAS, so that all the threads together fit the cores."
  - given: { finding.kind: others }
    expect: quiet
