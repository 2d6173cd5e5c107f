# What a person can do about a GPU that a job has and does not use.
id: fix-gpu-unused
priority: -10
let:
  how: >-
    finding.kind == 'some'
    ? 'Ask for ' + string(round(metric.gpu.cards - metric.gpu.unusedCards)) + ' with --gpus, or spread the work over all of them, as torchrun --nproc-per-node does.'
    : finding.kind == 'opened' ? 'Move the model and its data to the GPU, as with .to("cuda"), or do not open it.'
    : 'Ask for no GPU and unset CUDA_VISIBLE_DEVICES, or see why the program does not find it: a build without CUDA falls back to the CPU.'
when: true
say: "{how}"
fix:
  for: gpu-unused
tests:
  - given: { finding.kind: some, metric.gpu.cards: 4, metric.gpu.unusedCards: 3 }
    expect: fires
    say: "Ask for 1 with --gpus, or spread the work over all of them, as torchrun --nproc-per-node does."
