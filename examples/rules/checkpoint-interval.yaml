# yaml-language-server: $schema=../../dist/rule.schema.json
# Weighs the time spent saving checkpoints against the steps that are done again after a fault.
id: checkpoint-interval
let:
  stepSeconds: region.step / regionCalls.step
  saveSeconds: region.save / regionCalls.save
  faultChance: metric.faults / regionCalls.step
minimise:
  knob: interval
  as: n
  # For each step that is kept: itself, its share of a save, and half an interval lost at each fault.
  time: stepSeconds + saveSeconds / n + faultChance * stepSeconds * n / 2
when: faultChance > 0 && best.gain > 1.15
for: 2s
cooldown: 10s
say: "It saves every {knob.interval} steps, which takes {round(100 * region.save)}% of its time. Every {best.value} would be best."
action: { knob: interval, value: best.value }
tests:
  - name: saving too often
    given:
      region.step: 0.2
      regionCalls.step: 2000
      region.save: 0.8
      regionCalls.save: 100
      metric.faults: 4
      knob.interval: 20
      knobMin.interval: 1
      knobMax.interval: 5000
    expect: { interval: 283 }
  - name: another program
    given: { cpu.cores: 1 }
    expect: no-data
