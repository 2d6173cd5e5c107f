# The workers spend much of their time on messages. Factoring (chunk 0) sizes its own chunks, and is left alone.
id: chunks-too-small
pattern: farm
let:
  target: model.bestChunk
when: >-
  farm.chunk > 0 && !farm.draining && farm.messageShare > 0.1
  && model.gainAtBestChunk > 1.1 && target >= 2 * farm.chunk
for: 2s
say: "Its tasks are too small to send {farm.chunk} at a time: messages take {farm.messageShare} of the workers' time."
action: { knob: chunk, value: target }
tests:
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
