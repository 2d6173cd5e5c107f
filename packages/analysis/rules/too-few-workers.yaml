# Every worker of a farm holds a task, and the model expects more workers to finish more of them.
id: too-few-workers
explains: io-blocking
pattern: [farm, divide-and-conquer]
let:
  target: model.bestWorkers
  idle: round(host.idleCores * 10) / 10
  workersAre: >-
    farm.workers == 1 ? 'Its one worker is'
    : farm.workers == 2 ? 'Both workers are'
    : 'All ' + string(farm.workers) + ' workers are'
  # Tasks that wait on a timer or the network gain from more workers even when no core is idle.
  room: >-
    idle < 0.5 && farm.coresPerWorker < 0.5 ? 'by tasks that mostly wait'
    : idle == 1 ? 'while 1 core is idle'
    : 'while ' + string(idle) + ' cores are idle'
  # A curve through three measured counts is good enough for a smaller step.
  worthIt: model.gainAtBest > 1.15 || (model.gainAtBest > 1.05 && model.measuredCounts >= 3)
  masterIsFull: has(farm.masterShare) && farm.masterShare > 0.85
when: farm.busyShare > 0.85 && !farm.draining && !masterIsFull && worthIt && target > farm.workers
for: 2s
say: "{workersAre} always taken, {room}."
action: { knob: workers, value: target }
tests:
  - name: one worker on two cores
    given:
      {
        farm.workers: 1,
        farm.busyShare: 0.99,
        farm.draining: false,
        farm.coresPerWorker: 1,
        host.idleCores: 0.97,
        model.bestWorkers: 2,
        model.gainAtBest: 1.97,
      }
    expect: { workers: 2 }
    say: Its one worker is always taken, while 1 core is idle.
  - name: four workers on eight cores
    given:
      {
        farm.workers: 4,
        farm.busyShare: 1,
        farm.draining: false,
        farm.coresPerWorker: 1,
        host.idleCores: 3.91,
        model.bestWorkers: 8,
        model.gainAtBest: 1.98,
      }
    expect: { workers: 8 }
    say: All 4 workers are always taken, while 3.9 cores are idle.
  - name: downloads on a busy host
    given:
      {
        farm.workers: 2,
        farm.busyShare: 1,
        farm.draining: false,
        farm.coresPerWorker: 0.01,
        host.idleCores: 0.1,
        model.bestWorkers: 8,
        model.gainAtBest: 4,
      }
    expect: { workers: 8 }
    say: Both workers are always taken, by tasks that mostly wait.
  - name: the cores are full
    given: { farm.workers: 2, farm.busyShare: 1, farm.draining: false, model.bestWorkers: 2, model.gainAtBest: 1 }
    expect: quiet
  - name: workers wait for input
    given: { farm.workers: 2, farm.busyShare: 0.5, farm.draining: false, model.bestWorkers: 8, model.gainAtBest: 4 }
    expect: quiet
  - name: the last tasks are finishing
    given: { farm.workers: 4, farm.busyShare: 0.95, farm.draining: true, model.bestWorkers: 8, model.gainAtBest: 2 }
    expect: quiet
  - name: the master could not feed more
    given: { farm.workers: 2, farm.busyShare: 1, farm.masterShare: 0.97, model.bestWorkers: 8, model.gainAtBest: 4 }
    expect: quiet
  - name: a farm with no limit on its workers
    given: { host.idleCores: 1 }
    expect: no-data
