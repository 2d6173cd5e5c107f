# What a person can do about uneven work.
id: fix-load-imbalance
priority: -10
let:
  how: >-
    finding.kind == 'task'
    ? 'Start ' + (has(finding.place) ? finding.place : 'the longest task') + ' first, or split it, so that the other tasks run beside it.'
    : finding.kind == 'gpus' ? 'Give each GPU an equal part of each batch, as DistributedDataParallel does in the place of DataParallel.'
    : finding.kind == 'gpu-ranks'
    ? 'If its processes wait for each other, speed up the one with the least busy GPU: its data loader, logging or checkpoints. Otherwise share the work evenly.'
    : finding.kind == 'threads' ? 'Give the uneven loop schedule(dynamic), or hand its work out in smaller parts.'
    : job.ranks > 1 ? "Divide the problem evenly among the ranks, or switch on the program's load balancing."
    : 'Hand the work out in smaller parts, the longest first.'
when: true
say: "{how}"
fix:
  for: load-imbalance
tests:
  - given: { finding.kind: task, finding.place: parser.o, job.ranks: 0 }
    expect: fires
    say: "Start parser.o first, or split it, so that the other tasks run beside it."
