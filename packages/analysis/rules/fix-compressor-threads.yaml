# xz and zstd can use every core.
id: fix-compressor-threads
when: finding.program in ['xz', 'zstd'] && cpu.usableCores > 1.5 * cpu.cores
say: "Give {finding.program} -T0, which compresses a large input on every core."
fix:
  for: [idle-cores, slow-stage]
  remove: [-T, --threads]
  add: -T0
  gain: 0.95 * cpu.usableCores / max(1, cpu.cores)
tests:
  - given: { finding.program: xz, cpu.usableCores: 8, cpu.cores: 1 }
    expect: fires
  - given: { finding.program: xz, cpu.usableCores: 2, cpu.cores: 1.9 }
    expect: quiet
