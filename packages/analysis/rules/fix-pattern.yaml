# What a person can do about a pattern's finding, where no knob of the job would cure it.
id: fix-pattern
priority: -10
let:
  how: >-
    finding.id == 'slow-host' ? 'Leave the slow host out, or give its ranks less work.'
    : finding.id == 'slow-stage' && finding.hasKnob ? 'Make ' + finding.program + ' faster, or give the job more cores.'
    : finding.id == 'slow-stage' ? 'Run several copies of ' + finding.program + ', as parallel --pipe does, or make it faster.'
    : has(finding.value) ? 'Run ' + finding.program + ' with ' + finding.knob + ' at ' + string(finding.value) + '.'
    : 'Give each task more work.'
when: true
say: "{how}"
fix:
  for: [too-few-workers, too-many-workers, too-many-threads, chunks-too-small, slow-stage, slow-host]
tests:
  - given: { finding.id: too-few-workers, finding.knob: workers, finding.value: 8, finding.program: app }
    expect: fires
    say: "Run app with workers at 8."
  - given: { finding.id: slow-stage, finding.hasKnob: true, finding.program: zip }
    expect: fires
    say: "Make zip faster, or give the job more cores."
