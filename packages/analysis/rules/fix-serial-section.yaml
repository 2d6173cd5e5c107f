# What a person can do about code that runs on one thread.
id: fix-serial-section
priority: -10
let:
  at: "has(finding.place) ? ' in ' + finding.place : ''"
when: true
say: "Make the code{at} parallel, or let it run beside the parallel loops."
fix:
  for: serial-section
tests:
  - given: { finding.place: update }
    expect: fires
    say: "Make the code in update parallel, or let it run beside the parallel loops."
