# GNU sort uses up to eight cores unless it is told otherwise.
id: fix-sort-threads
when: finding.program == 'sort' && cpu.usableCores > 1.5 * cpu.cores
say: "Give sort --parallel={cpu.usableCores} and -S12%. With its small default buffer for a pipe, it uses one thread."
fix:
  for: [idle-cores, slow-stage]
  remove: [--parallel]
  add: ["--parallel={cpu.usableCores}", -S12%]
  # Reading and the last merge stay on one thread.
  gain: 1 / (0.2 + 0.8 * max(1, cpu.cores) / cpu.usableCores)
tests:
  - given: { finding.program: sort, cpu.usableCores: 8, cpu.cores: 1 }
    expect: fires
  - given: { finding.program: sort, cpu.usableCores: 2, cpu.cores: 1.9 }
    expect: quiet
