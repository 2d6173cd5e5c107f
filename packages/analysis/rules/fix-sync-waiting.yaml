# What a person can do about threads or ranks that wait for each other.
id: fix-sync-waiting
priority: -10
let:
  how: >-
    finding.kind == 'interpreter-lock'
    ? 'Use processes in the place of threads, such as ProcessPoolExecutor: only one thread runs Python at a time.'
    : finding.kind == 'mpi-late' ? 'Even out the work of each step among the ranks, or let steps overlap with nonblocking calls.'
    : finding.kind == 'mpi' ? 'Send fewer and larger messages, or use fewer ranks. A sweep finds the count.'
    : finding.kind in ['openmp', 'blas', 'barrier'] ? 'Give each parallel region more work, or use fewer threads. A sweep finds the count.'
    : 'Hold ' + (has(finding.place) ? finding.place : 'the lock') + ' for less time, or give each thread data of its own.'
when: true
say: "{how}"
fix:
  for: sync-waiting
tests:
  - given: { finding.kind: interpreter-lock, job.ranks: 0 }
    expect: fires
    say: "Use processes in the place of threads, such as ProcessPoolExecutor: only one thread runs Python at a time."
