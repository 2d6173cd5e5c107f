# One stage of a pipeline is always busy, and either the others wait for it or it has room to grow.
id: slow-stage
explains: [sync-waiting, kernel-bound]
pattern: pipeline
focus: stage.name
let:
  target: model.bestReplicas
  standsOut: stage.nextBusyShare < 0.75
  others: "standsOut ? ', while the others wait' : ''"
when: stage.busyShare > 0.85 && (standsOut || target > stage.replicas)
for: 2s
say: "{stage.name} is the slow stage: busy {stage.busyShare} of the time{others}."
cost: "target > stage.replicas ? 1 - 1 / model.gainAtBestReplicas : 1 - stage.nextBusyShare / stage.busyShare"
action: { knob: "replicas.{stage.name}", value: target }
tests:
  - name: one stage holds up the rest
    given:
      { stage.name: zip, stage.replicas: 1, stage.busyShare: 0.98, stage.nextBusyShare: 0.2, model.bestReplicas: 4 }
    expect: { replicas.zip: 4 }
    say: "zip is the slow stage: busy 98% of the time, while the others wait."
  - name: two stages are as slow, and both could grow
    given: { stage.name: get, stage.replicas: 2, stage.busyShare: 1, stage.nextBusyShare: 0.97, model.bestReplicas: 8 }
    expect: { replicas.get: 8 }
  - name: balanced, with the cores full
    given: { stage.name: zip, stage.replicas: 1, stage.busyShare: 1, stage.nextBusyShare: 0.9, model.bestReplicas: 1 }
    expect: quiet
  - name: every stage waits for input
    given: { stage.name: zip, stage.busyShare: 0.4 }
    expect: quiet
