# A farm that sleeps has room for more workers.
id: few-naps
when: cpu.cores < 0.5 && knob.workers < 2
for: 2s
say: "Its {knob.workers} worker mostly sleeps."
action: { knob: workers, value: 3 }
tests:
  - name: one sleeping worker
    given: { cpu.cores: 0.1, knob.workers: 1, knobMin.workers: 1, knobMax.workers: 8 }
    expect: { workers: 3 }
