# What a person can do about many brief processes.
id: fix-start-bound
priority: -10
let:
  how: >-
    finding.program == 'find' ? 'End -exec with + in the place of ;, if its program takes many files.'
    : 'Let each process take many inputs, as with xargs -n 100, or loop over them inside one.'
when: true
say: "{how}"
fix:
  for: start-bound
tests:
  - given: { finding.program: find }
    expect: fires
    say: "End -exec with + in the place of ;, if its program takes many files."
