# What a person can do about waiting for I/O. Whether a farm gains by more workers is for too-few-workers to say.
id: fix-io-blocking
priority: -10
let:
  how: >-
    finding.kind == 'disk'
    ? 'Sync less often, as with one transaction for many rows, or put ' + (has(finding.place) ? finding.place : 'its files') + ' on a faster disk.'
    : finding.kind == 'network'
    ? (job.isFarm ? 'Make fewer requests, or speed up what answers them.' : 'Keep more requests under way at once.')
    : finding.kind == 'input' ? 'Speed up what writes its input.' : 'Speed up what reads its output, or write to a file.'
when: true
say: "{how}"
fix:
  for: io-blocking
tests:
  - given: { finding.kind: network, job.isFarm: false }
    expect: fires
    say: "Keep more requests under way at once."
  - given: { finding.kind: network, job.isFarm: true }
    expect: fires
    say: "Make fewer requests, or speed up what answers them."
