# xargs takes its count of workers from -P.
id: fix-xargs-workers
priority: 20
when: finding.program == 'xargs' && !finding.isLive && finding.value >= 1
say: "Give xargs -P {finding.value}, if its tasks may run side by side and their output may mix."
fix:
  for: [too-few-workers, too-many-workers]
  remove: [-P, --max-procs]
  add: "-P{finding.value}"
tests:
  - given: { finding.program: xargs, finding.isLive: false, finding.value: 4 }
    expect: fires
  - given: { finding.program: make }
    expect: quiet
