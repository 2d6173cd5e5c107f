# What a person can do about cores that a program leaves idle.
id: fix-idle-cores
priority: -10
let:
  at: "has(finding.place) ? ' in ' + finding.place : ''"
  how: >-
    finding.kind == '' ? 'Shorten the wait, or let other work run beside it.'
    : 'Spread the work' + at + ' over ' + string(cpu.usableCores) + ' cores, with ' + (finding.runtime == 'python'
    ? 'n_jobs=-1 in scikit-learn or joblib, or with a process pool.'
    : "the program's option for threads, or with several copies on parts of the input.")
when: true
say: "{how}"
fix:
  for: idle-cores
tests:
  - given: { finding.runtime: python, finding.kind: one-thread, cpu.usableCores: 8, finding.place: "fit (a.py:3)" }
    expect: fires
    say: "Spread the work in fit (a.py:3) over 8 cores, with n_jobs=-1 in scikit-learn or joblib, or with a process pool."
