# What a person can do about memory that runs short.
id: fix-memory
priority: -10
let:
  how: >-
    finding.id == 'memory-growth'
    ? 'Find what ' + finding.program + ' keeps adding to, and bound it. Until then, restart it before memory runs out.'
    : 'Give it more memory, or use fewer workers.'
when: true
say: "{how}"
fix:
  for: [memory-growth, memory-pressure]
tests:
  - given: { finding.id: memory-growth, finding.program: app }
    expect: fires
    say: "Find what app keeps adding to, and bound it. Until then, restart it before memory runs out."
