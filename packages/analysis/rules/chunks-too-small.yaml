# The workers spend much of their time on messages. Factoring (chunk 0) sizes its own chunks, and is left alone.
id: chunks-too-small
explains: [small-io, sync-waiting, cpu-starved]
pattern: [farm, divide-and-conquer]
let:
  knob: "has(farm.cutoff) ? 'cutoff' : 'chunk'"
  size: "has(farm.cutoff) ? farm.cutoff : farm.chunk"
  target: "has(farm.cutoff) ? model.bestCutoff : model.bestChunk"
  gain: "has(farm.cutoff) ? model.gainAtBestCutoff : model.gainAtBestChunk"
  fault: >-
    has(farm.cutoff) ? 'A cutoff of ' + string(size) + ' divides the work too finely'
    : 'Its tasks are too small to send ' + string(size) + ' at a time'
when: size > 0 && !farm.draining && farm.messageShare > 0.1 && gain > 1.1 && target >= 2 * size
for: 2s
say: "{fault}: messages take {farm.messageShare} of the workers' time."
action: { knob: "{knob}", value: target }
tests:
  - name: tiny leaves
    given:
      {
        farm.cutoff: 16,
        farm.draining: false,
        farm.messageShare: 0.8,
        model.bestCutoff: 4096,
        model.gainAtBestCutoff: 5,
      }
    expect: { cutoff: 4096 }
    say: "A cutoff of 16 divides the work too finely: messages take 80% of the workers' time."
  - name: tiny tasks, one to a message
    given:
      { farm.chunk: 1, farm.draining: false, farm.messageShare: 0.94, model.bestChunk: 512, model.gainAtBestChunk: 16 }
    expect: { chunk: 512 }
    say: "Its tasks are too small to send 1 at a time: messages take 94% of the workers' time."
  - name: messages cost little
    given: { farm.chunk: 1, farm.messageShare: 0.04 }
    expect: quiet
  - name: factoring
    given: { farm.chunk: 0, farm.messageShare: 0.5 }
    expect: quiet
  - name: a farm that sends no messages
    given: { farm.workers: 2, farm.draining: false }
    expect: no-data
