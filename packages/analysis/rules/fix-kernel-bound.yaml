# What a person can do about time in the kernel.
id: fix-kernel-bound
priority: -10
let:
  how: >-
    finding.kind == 'small-calls' ? 'Read and write in blocks of 64 KiB or more, as a buffered stream does.'
    : finding.kind == 'faults' ? 'Reuse large buffers, in the place of making new ones.'
    : finding.kind == 'transfers' ? 'Move less data through pipes and files, or move it in larger blocks.'
    : finding.kind == 'switches' ? 'Hand work between threads in batches.'
    : 'Make fewer ' + (has(finding.place) ? 'calls of ' + finding.place : 'system calls') + '.'
when: true
say: "{how}"
fix:
  for: [kernel-bound, small-io]
tests:
  - given: { finding.kind: faults }
    expect: fires
    say: "Reuse large buffers, in the place of making new ones."
