# A Python program's threads all wait on timers or the network, and its first thread collects what they finish.
id: waiting-threads
severity: info
pattern: none
when: has(metric.pool.waitingWorkers) && metric.pool.waitingWorkers >= 1
for: 3s
say: "Python's {round(metric.pool.waitingWorkers)} worker threads mostly wait. If they are a pool, more may finish sooner, which --tunable can try."
tests:
  - given: { metric.pool.waitingWorkers: 2 }
    expect: fires
  - given: {}
    expect: quiet
