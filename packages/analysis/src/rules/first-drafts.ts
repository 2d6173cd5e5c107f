// The templates that a new rule starts from. Each is in shadow, so saving it as it is changes no job.
import type { RuleLanguage } from '@scansion/protocol';

const FARM = `# Workers that mostly wait can be doubled, since they take little of a core.
id: my-farm-rule
mode: shadow
pattern: farm
let:
  target: farm.workers * 2
when: farm.busyShare > 0.9 && farm.coresPerWorker < 0.5 && !farm.draining
for: 3s
cooldown: 10s
say: "Every worker is taken, and each uses only {farm.coresPerWorker} of a core."
action: { knob: workers, value: target }
tests:
  - name: downloads
    given: { farm.workers: 4, farm.busyShare: 1, farm.coresPerWorker: 0.05, farm.draining: false }
    expect: { workers: 8 }
  - name: computing
    given: { farm.workers: 4, farm.busyShare: 1, farm.coresPerWorker: 1, farm.draining: false }
    expect: quiet
`;

const PIPELINE = `# The busiest stage gets one more replica while a core is idle.
id: my-pipeline-rule
mode: shadow
pattern: pipeline
focus: stage.name
when: stage.busyShare > 0.9 && host.idleCores > 0.8
for: 3s
say: "{stage.name} is busy {stage.busyShare} of the time, and a core is idle."
action: { knob: "replicas.{stage.name}", value: stage.replicas + 1 }
tests:
  - name: room to grow
    given: { stage.name: zip, stage.replicas: 1, stage.busyShare: 0.98, host.idleCores: 2 }
    expect: { replicas.zip: 2 }
  - name: no idle core
    given: { stage.name: zip, stage.replicas: 1, stage.busyShare: 0.98, host.idleCores: 0.1 }
    expect: quiet
`;

const SPMD = `# Even the busiest rank spends much of its time inside MPI.
id: my-spmd-rule
mode: shadow
pattern: spmd
when: spmd.ranks > 1 && spmd.communicationEfficiency < 0.6
for: 5s
say: "The busiest of {spmd.ranks} ranks computes only {spmd.communicationEfficiency} of the time."
cost: 1 - spmd.communicationEfficiency
tests:
  - name: mostly messages
    given: { spmd.ranks: 8, spmd.communicationEfficiency: 0.4 }
    expect: fires
  - name: mostly computing
    given: { spmd.ranks: 8, spmd.communicationEfficiency: 0.95 }
    expect: quiet
`;

const DIVIDE_AND_CONQUER = `# Leaves that take under a millisecond are not worth a message each.
id: my-cutoff-rule
mode: shadow
pattern: divide-and-conquer
when: farm.taskSeconds < 0.001 && !farm.draining
for: 3s
say: "At a cutoff of {knob.cutoff}, a task takes only {farm.taskSeconds}."
action: { knob: cutoff, value: knob.cutoff * 4 }
tests:
  - name: tiny leaves
    given: { knob.cutoff: 16, farm.taskSeconds: 0.0002, farm.draining: false }
    expect: { cutoff: 64 }
  - name: large leaves
    given: { knob.cutoff: 4096, farm.taskSeconds: 0.05, farm.draining: false }
    expect: quiet
`;

const ONE_PROGRAM = `# A program with no parallel pattern keeps one core busy, and leaves others idle.
id: my-serial-rule
mode: shadow
pattern: none
severity: info
when: cpu.cores > 0.9 && cpu.cores < 1.1 && host.idleCores > 0.8
for: 10s
say: "It keeps one core busy, and could use {round(host.idleCores)} more."
tests:
  - name: one thread on four cores
    given: { cpu.cores: 1, host.idleCores: 3 }
    expect: fires
  - name: four threads
    given: { cpu.cores: 3.9, host.idleCores: 0.1 }
    expect: quiet
`;

const ANY_JOB = `# The job holds most of the memory that it could have.
id: my-rule
mode: shadow
let:
  held: memory.bytes / (memory.bytes + host.memoryAvailableBytes)
when: held > 0.8
for: 5s
say: "It holds {memory.bytes}, and the host has only {host.memoryAvailableBytes} left."
tests:
  - name: little is left
    given: { memory.bytes: 9e9, host.memoryAvailableBytes: 1e9 }
    expect: fires
  - name: plenty is left
    given: { memory.bytes: 1e9, host.memoryAvailableBytes: 9e9 }
    expect: quiet
`;

const OWN_MODEL = `# Each worker shares out the tasks' time, and adds a fixed cost of 20 ms to a round of 100 tasks.
id: my-model-rule
mode: shadow
minimise:
  knob: workers
  as: n
  time: 100 * farm.taskSeconds / n + 0.02 * n
  to: 4 * knob.workers
when: best.gain > 1.15
for: 3s
say: "By this model, {best.value} workers would be {best.gain} as fast as {knob.workers}."
action: { knob: workers, value: best.value }
tests:
  - name: too few
    given: { farm.taskSeconds: 0.02, knob.workers: 4, knobMin.workers: 1, knobMax.workers: 64 }
    expect: { workers: 10 }
  - name: near enough
    given: { farm.taskSeconds: 0.02, knob.workers: 9, knobMin.workers: 1, knobMax.workers: 64 }
    expect: quiet
`;

const FIX = `# What to change in the next run of one program, for one finding.
id: my-fix
mode: shadow
when: finding.program == 'solver'
say: "Give solver --threads {cpu.usableCores}."
fix:
  for: idle-cores
  remove: --threads
  add: [--threads, "{cpu.usableCores}"]
tests:
  - name: its own program
    given: { finding.program: solver, cpu.usableCores: 8 }
    expect: fires
  - name: another
    given: { finding.program: xz }
    expect: quiet
`;

export const FIRST_DRAFTS: RuleLanguage['templates'] = [
  { title: 'Farm', pattern: 'farm', text: FARM },
  { title: 'Pipeline', pattern: 'pipeline', text: PIPELINE },
  { title: 'SPMD', pattern: 'spmd', text: SPMD },
  { title: 'Divide and conquer', pattern: 'divide-and-conquer', text: DIVIDE_AND_CONQUER },
  { title: 'No pattern', pattern: 'none', text: ONE_PROGRAM },
  { title: 'Any job', pattern: null, text: ANY_JOB },
  { title: 'Your own model of a knob', pattern: null, text: OWN_MODEL },
  { title: 'A fix for a finding', pattern: null, text: FIX },
];
