# What a person can do about a deadlock.
id: fix-stalled
priority: -10
when: true
say: "End it, since it will not go on. Take locks in one order everywhere, and read a child's output before waiting for it."
fix:
  for: stalled
  gain: 1
tests:
  - given: { finding.id: stalled }
    expect: fires
