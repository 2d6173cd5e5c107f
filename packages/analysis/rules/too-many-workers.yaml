# Fewer workers would be faster, going by measured counts; or as fast, because most of these only queue for a core.
id: too-many-workers
explains: [cpu-starved, sync-waiting, io-blocking]
pattern: [farm, divide-and-conquer]
let:
  target: model.bestWorkers
  pastThePeak: model.measuredCounts >= 2 && model.gainAtBest > 1.04
  # Shrinking may cost throughput and gains none here, so the crowd must be large.
  crowded: cpu.waitingThreads > 1.5 * cpu.usableCores && farm.workers >= 2 * target && model.gainAtBest > 0.97
  cause: >-
    pastThePeak ? 'throughput fell as workers were added'
    : string(round(cpu.waitingThreads)) + ' threads wait for a core'
when: target < farm.workers && !farm.draining && (pastThePeak || crowded)
for: 2s
say: "{farm.workers} workers get in each other's way: {cause}."
action: { knob: workers, value: target }
tests:
  - name: a server that slows under its clients
    given:
      { farm.workers: 32, farm.draining: false, model.bestWorkers: 9, model.gainAtBest: 2, model.measuredCounts: 3 }
    expect: { workers: 9 }
    say: "32 workers get in each other's way: throughput fell as workers were added."
  - name: sixteen workers on two cores
    given:
      farm.workers: 16
      farm.draining: false
      cpu.usableCores: 2
      cpu.waitingThreads: 13.8
      model.bestWorkers: 4
      model.gainAtBest: 1
      model.measuredCounts: 0
    expect: { workers: 4 }
    say: "16 workers get in each other's way: 14 threads wait for a core."
  - name: a few to spare do no harm
    given:
      farm.workers: 4
      cpu.usableCores: 2
      cpu.waitingThreads: 2
      model.bestWorkers: 2
      model.gainAtBest: 1
      model.measuredCounts: 0
    expect: quiet
  - name: more would be better
    given: { farm.workers: 2, model.bestWorkers: 8 }
    expect: quiet
