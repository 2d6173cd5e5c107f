# What a person can do about a GPU that waits for its work.
id: fix-gpu-starved
priority: -10
let:
  at: "has(finding.place) ? ' in ' + finding.place : ''"
  sweep: "' To find its value: scansion sweep --vary n=1,2,4,8 -- COMMAND, with {n} where the command takes it.'"
  how: >-
    finding.kind == 'loaders' || finding.kind == 'slow-loaders' ? "Raise the data loader's num_workers." + sweep
    : finding.kind == 'one-thread' || finding.kind == 'threads'
    ? 'If the work' + at + " prepares data, set the data loader's num_workers above 0. Otherwise use larger batches, or move that work to the GPU." + sweep
    : finding.kind == 'cores' ? 'Give it more cores for each GPU, and keep num_workers under that count; or prepare the data once, beforehand.'
    : finding.kind == 'disk' ? "Copy the data to a local disk, pack small files into large ones, or raise the data loader's num_workers."
    : finding.kind == 'copies' ? 'Use larger batches and pin_memory=True, and keep tensors on the GPU between steps.'
    : finding.kind == 'input' ? 'Fetch the next batch while the GPU works, as a data loader with num_workers above 0 does.'
    : 'Shorten the wait, or give the GPU back while it lasts.'
when: true
say: "{how}"
fix:
  for: gpu-starved
tests:
  - given: { finding.kind: loaders }
    expect: fires
    say: "Raise the data loader's num_workers. To find its value: scansion sweep --vary n=1,2,4,8 -- COMMAND, with {n} where the command takes it."
  - given: { finding.kind: copies }
    expect: fires
    say: "Use larger batches and pin_memory=True, and keep tensors on the GPU between steps."
