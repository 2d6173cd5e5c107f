# The command itself holds the program to fewer threads than it has cores.
id: fix-thread-limit
when: has(job.threadLimit) && job.ranks < 2
say: "Raise {job.threadLimit} to {cpu.usableCores}. The rerun shows whether the program can use them."
fix:
  for: idle-cores
  env: { "{job.threadLimit}": "{cpu.usableCores}" }
  gain: 0.85 * cpu.usableCores / max(1, cpu.cores)
tests:
  - given: { job.threadLimit: OMP_NUM_THREADS, job.ranks: 0, cpu.usableCores: 8 }
    expect: fires
  - given: { job.ranks: 0 }
    expect: quiet
