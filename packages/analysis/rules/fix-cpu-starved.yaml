# What a person can do about threads that get no core.
id: fix-cpu-starved
priority: -10
let:
  how: >-
    finding.kind == 'others' ? 'Run it when the host is idle, or let scansion submit choose a host.'
    : finding.kind == 'quota' ? 'Raise its CPU quota, or use no more than ' + string(cpu.usableCores) + ' threads.'
    : finding.kind == 'threads' ? 'Use no more than ' + string(cpu.usableCores) + ' threads, or give it more cores.'
    : 'Let its threads use all its cores: widen its affinity, or take out what pins them.'
when: true
say: "{how}"
fix:
  for: [cpu-starved, pinned-overlap]
tests:
  - given: { finding.kind: quota, cpu.usableCores: 2 }
    expect: fires
    say: "Raise its CPU quota, or use no more than 2 threads."
