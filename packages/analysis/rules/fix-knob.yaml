# The rule that gave the finding asks for a value of a knob that the job has.
id: fix-knob
priority: 10
when: finding.hasKnob && finding.value >= 1
say: "Set {finding.knob} to {finding.value}."
fix:
  for: [too-few-workers, too-many-workers, too-many-threads, chunks-too-small, slow-stage]
  flags: [--set, "{finding.knob}={finding.value}"]
tests:
  - given: { finding.hasKnob: true, finding.knob: workers, finding.value: 8 }
    expect: fires
    say: "Set workers to 8."
  - given: { finding.hasKnob: false }
    expect: quiet
