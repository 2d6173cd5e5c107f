# The program was told to write each line at once.
id: fix-buffering
when: finding.runtime in ['sed', 'grep']
say: "Let {finding.program} buffer its input and output, unless something waits for each line."
fix:
  for: small-io
  remove: [-u, --unbuffered, --line-buffered]
  gain: 1 / max(0.05, 1 - 1.5 * finding.cost)
tests:
  - given: { finding.runtime: sed, finding.program: sed }
    expect: fires
  - given: { finding.runtime: dd }
    expect: quiet
