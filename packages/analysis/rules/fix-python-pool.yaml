# Under --tunable, the tuner finds how many threads a Python pool can use.
id: fix-python-pool
when: true
say: Run it with --tunable --auto --max workers=32, if its tasks may run in any order, and what they wait for can take more at once.
fix:
  for: waiting-threads
  flags: [--tunable, --auto, --max, workers=32]
tests:
  - given: {}
    expect: fires
