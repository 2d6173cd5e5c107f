# The ranks of one host lag for a reason that is the host's, and those elsewhere wait for them inside MPI.
id: slow-host
explains: [sync-waiting, cpu-starved]
pattern: spmd
focus: spmd.slowestHost
let:
  waits: spmd.coreWaitShare > 0.2 || spmd.hostRanks == 1
# Where even the busiest rank mostly communicates, only a wait for a core shows that its host matters.
when: >-
  spmd.hostShare >= 0.5 && (spmd.hostSlowdown > 1.25 || spmd.loadBalance < 0.8) &&
  (spmd.coreWaitShare > 0.2 || spmd.communicationEfficiency > 0.5)
for: 2s
say: >-
  {spmd.slowestHost} is a slow host: work takes {spmd.hostSlowdown} as long there as on the others,
  {waits ? 'since ' + spmd.slowestRank + ' waits for a core ' + string(round(100 * spmd.coreWaitShare)) + '% of the time'
  : 'in all ' + string(spmd.hostRanks) + ' of its ranks, unless they all have more of it'}.
cost: 1 - 1 / spmd.hostSlowdown
tests:
  - name: another program takes half of a rank's core
    given:
      {
        spmd.slowestHost: node2,
        spmd.slowestRank: rank-1,
        spmd.hostRanks: 1,
        spmd.coreWaitShare: 0.5,
        spmd.hostSlowdown: 2,
        spmd.hostShare: 1,
        spmd.loadBalance: 0.75,
        spmd.communicationEfficiency: 0.98,
      }
    expect: fires
    say: "node2 is a slow host: work takes 2.00× as long there as on the others, since rank-1 waits for a core 50% of the time."
  - name: an older machine
    given:
      {
        spmd.slowestHost: node2,
        spmd.slowestRank: rank-9,
        spmd.hostRanks: 8,
        spmd.coreWaitShare: 0,
        spmd.hostSlowdown: 1.9,
        spmd.hostShare: 0.95,
        spmd.loadBalance: 0.75,
        spmd.communicationEfficiency: 0.98,
      }
    expect: fires
    say: "node2 is a slow host: work takes 1.90× as long there as on the others, in all 8 of its ranks, unless they all have more of it."
  - name: one rank has more work
    given: { spmd.hostShare: 0.05 }
    expect: quiet
  - name: every rank mostly communicates
    given: { spmd.hostShare: 1, spmd.hostSlowdown: 2, spmd.coreWaitShare: 0, spmd.communicationEfficiency: 0.1 }
    expect: quiet
  - name: no probe
    given: {}
    expect: no-data
