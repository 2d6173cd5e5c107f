# gzip and bzip2 have parallel forms, which take the same options and write the same format.
id: fix-parallel-compressor
let:
  other: "finding.program == 'gzip' ? 'pigz' : 'lbzip2'"
when: finding.program in ['gzip', 'bzip2'] && cpu.usableCores > 1.5 * cpu.cores
say: "Put {other} in the place of {finding.program}: it compresses on every core."
fix:
  for: [idle-cores, slow-stage]
  use: "{other}"
  gain: cpu.usableCores / max(1, cpu.cores)
tests:
  - given: { finding.program: gzip, cpu.usableCores: 8, cpu.cores: 1 }
    expect: fires
    say: "Put pigz in the place of gzip: it compresses on every core."
  - given: { finding.program: sort }
    expect: quiet
