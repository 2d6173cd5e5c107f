# What a person can do about a busy garbage collector.
id: fix-gc-bound
priority: -10
let:
  how: >-
    finding.runtime == 'python'
    ? 'Call gc.disable() while it builds its data and gc.freeze() after, or raise gc.set_threshold().'
    : finding.runtime == 'node' ? 'Give node --max-semi-space-size=128, or reuse objects.'
    : 'Give it a larger heap, or reuse objects.'
when: true
say: "{how}"
fix:
  for: gc-bound
tests:
  - given: { finding.runtime: python }
    expect: fires
