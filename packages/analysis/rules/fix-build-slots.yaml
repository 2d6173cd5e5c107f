# Build tools and GNU parallel take their count of workers from -j.
id: fix-build-slots
let:
  slots: "has(finding.value) ? finding.value : cpu.usableCores"
when: finding.program in ['make', 'gmake', 'ninja', 'parallel'] && !finding.hasKnob
say: "Give {finding.program} -j{slots}."
fix:
  for: [too-few-workers, too-many-workers]
  remove: [-j, --jobs]
  add: "-j{slots}"
tests:
  - given: { finding.program: ninja, finding.hasKnob: false, finding.value: 8 }
    expect: fires
    say: "Give ninja -j8."
  - given: { finding.program: make, finding.hasKnob: true }
    expect: quiet
