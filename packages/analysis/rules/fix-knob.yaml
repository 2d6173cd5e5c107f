# The rule that gave the finding asks for a value of a knob that the job has.
id: fix-knob
priority: 10
when: finding.hasKnob && finding.value >= 1 && finding.value != finding.startValue
say: "Set {finding.knob} to {finding.value}."
fix:
  for: [too-few-workers, too-many-workers, too-many-threads, chunks-too-small, slow-stage]
  flags: [--set, "{finding.knob}={finding.value}"]
tests:
  - given: { finding.hasKnob: true, finding.knob: workers, finding.value: 8, finding.startValue: 2 }
    expect: fires
    say: "Set workers to 8."
  - name: the run already had it
    given: { finding.hasKnob: true, finding.knob: workers, finding.value: 2, finding.startValue: 2 }
    expect: quiet
  - given: { finding.hasKnob: false }
    expect: quiet
