# The master has no time to spare, and the workers wait for it. Where larger chunks would help, chunks-too-small says so.
id: master-bound
explains: [small-io, sync-waiting]
pattern: [farm, divide-and-conquer]
let:
  workingShare: "farm.busyShare * (has(farm.messageShare) ? 1 - farm.messageShare : 1)"
when: farm.masterShare > 0.85 && workingShare < 0.75 && !farm.draining
for: 2s
say: "The master is busy {farm.masterShare} of the time and cannot keep the workers fed, so more of them would not help."
cost: 1 - farm.busyShare
tests:
  - name: workers stand idle
    given: { farm.masterShare: 0.98, farm.busyShare: 0.4, farm.draining: false }
    expect: fires
    say: The master is busy 98% of the time and cannot keep the workers fed, so more of them would not help.
  - name: workers wait for their messages
    given: { farm.masterShare: 0.98, farm.busyShare: 1, farm.messageShare: 0.6, farm.draining: false }
    expect: fires
  - name: a busy master that keeps up
    given: { farm.masterShare: 0.9, farm.busyShare: 0.97, farm.messageShare: 0.05 }
    expect: quiet
  - name: workers wait for input
    given: { farm.masterShare: 0.1, farm.busyShare: 0.4 }
    expect: quiet
