# Some workers hold long tasks or chunks while the others have none. Factoring (chunk 0) evens out fixed chunks.
id: load-imbalance
explains: sync-waiting
pattern: [farm, divide-and-conquer]
let:
  # With less than one worker busy, the farm waits for input and not for a straggler.
  someIdle: farm.busyShare < 0.76 && farm.busyShare * farm.workers > 0.95
  unevenChunks: has(farm.chunk) && farm.chunk > 1 && farm.taskSpread > 0.5 && farm.masterShare < 0.5
  busy: round(farm.busyShare * farm.workers)
when: someIdle && (farm.draining || unevenChunks)
for: 3s
say: "The work is spread unevenly: it keeps only {busy} of {farm.workers} workers busy."
cost: 1 - farm.busyShare
action: { knob: chunk, value: "farm.chunk > 1 ? 0 : farm.chunk" }
tests:
  - name: large chunks of uneven rows
    given:
      farm.workers: 4
      farm.busyShare: 0.55
      farm.draining: false
      farm.chunk: 200
      farm.taskSpread: 1.4
      farm.masterShare: 0.02
    expect: { chunk: 0 }
    say: "The work is spread unevenly: it keeps only 2 of 4 workers busy."
  - name: one long task is left
    given: { farm.workers: 8, farm.busyShare: 0.125, farm.draining: true }
    expect: fires
  - name: no input at all
    given: { farm.workers: 8, farm.busyShare: 0, farm.draining: true }
    expect: quiet
  - name: slow input
    given: { farm.workers: 8, farm.busyShare: 0.5, farm.draining: false }
    expect: quiet
  - name: uneven tasks that keep every worker busy
    given: { farm.workers: 4, farm.busyShare: 0.99, farm.chunk: 200, farm.taskSpread: 1.4 }
    expect: quiet
