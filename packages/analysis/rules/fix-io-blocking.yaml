# What a person can do about waiting for I/O.
id: fix-io-blocking
priority: -10
let:
  how: >-
    finding.kind == 'disk'
    ? 'Sync less often, as with one transaction for many rows, or put ' + (has(finding.place) ? finding.place : 'its files') + ' on a faster disk.'
    : finding.kind == 'network' ? 'Keep more requests under way at once.'
    : finding.kind == 'input' ? 'Speed up what writes its input.' : 'Speed up what reads its output, or write to a file.'
when: true
say: "{how}"
fix:
  for: io-blocking
tests:
  - given: { finding.kind: network }
    expect: fires
    say: "Keep more requests under way at once."
