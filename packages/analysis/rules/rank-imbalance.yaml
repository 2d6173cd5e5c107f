# One rank has more work than the others, which wait for it inside MPI.
id: rank-imbalance
finding: load-imbalance
explains: sync-waiting
pattern: spmd
focus: spmd.slowestRank
# Where even the busiest rank mostly waits, the fault is in the communication.
when: spmd.loadBalance < 0.8 && spmd.communicationEfficiency > 0.5 && spmd.hostShare < 0.5
for: 2s
say: >-
  {spmd.slowestRank} has too much of the work: it computes {spmd.communicationEfficiency} of the time,
  while the others wait {spmd.othersWaitShare} of theirs.
cost: 1 - spmd.loadBalance
tests:
  - name: one of two ranks has three times the work
    given:
      {
        spmd.slowestRank: rank-1,
        spmd.loadBalance: 0.67,
        spmd.communicationEfficiency: 0.99,
        spmd.othersWaitShare: 0.67,
        spmd.hostShare: 0,
      }
    expect: fires
    say: "rank-1 has too much of the work: it computes 99% of the time, while the others wait 67% of theirs."
  - name: even work
    given: { spmd.loadBalance: 0.97, spmd.communicationEfficiency: 0.95, spmd.hostShare: 0 }
    expect: quiet
  - name: every rank mostly communicates
    given: { spmd.loadBalance: 0.6, spmd.communicationEfficiency: 0.1, spmd.hostShare: 0 }
    expect: quiet
  - name: its host is slow
    given: { spmd.loadBalance: 0.67, spmd.communicationEfficiency: 0.99, spmd.hostShare: 0.9 }
    expect: quiet
  - name: no probe
    given: {}
    expect: no-data
