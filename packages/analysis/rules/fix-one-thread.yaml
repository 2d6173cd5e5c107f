# A team's threads do less work together than one would alone.
id: fix-one-thread
let:
  working: max(0.05, cpu.cores - metric.wait.spinningCores)
when: finding.kind in ['openmp', 'blas'] && working < 0.85
say: Set OMP_NUM_THREADS=1, and the same for BLAS. One thread has nobody to wait for.
fix:
  for: sync-waiting
  env: { OMP_NUM_THREADS: 1, OPENBLAS_NUM_THREADS: 1, MKL_NUM_THREADS: 1 }
  gain: 1 / working
tests:
  - given: { finding.kind: openmp, cpu.cores: 2, metric.wait.spinningCores: 1.6 }
    expect: fires
  - given: { finding.kind: openmp, cpu.cores: 8, metric.wait.spinningCores: 3 }
    expect: quiet
