# What a person can do about a master that cannot keep its workers fed.
id: fix-master-bound
priority: -10
let:
  at: "has(finding.place) ? ' in ' + finding.place : ''"
  how: >-
    finding.kind == 'pickling'
    ? 'Pass what all the tasks' + at + " share only once, through the pool's initializer. If the tasks are tiny, raise chunksize."
    : "Move work from the master into the tasks, or make each task larger."
when: true
say: "{how}"
fix:
  for: master-bound
tests:
  - given: { finding.kind: pickling }
    expect: fires
