# An MPI program has fewer ranks than cores, or more.
id: fix-rank-count
priority: 5
let:
  isCrowded: finding.id == 'cpu-starved' && finding.kind == 'threads' && job.ranks > cpu.usableCores
  hasRoom: finding.id == 'idle-cores' && job.ranks > 0 && job.ranks < cpu.usableCores && cpu.cores < job.ranks + 0.5
when: isCrowded || hasRoom
say: "Start {cpu.usableCores} ranks, one for each core, if the program takes that count."
fix:
  for: [idle-cores, cpu-starved]
  program: [mpirun, mpiexec, mpirun.openmpi, mpiexec.hydra]
  remove: [-np, -n, --np, --n]
  add: [-n, "{cpu.usableCores}"]
  gain: "isCrowded ? 1 / (1 - min(0.9, finding.cost)) : 0.8 * cpu.usableCores / job.ranks"
tests:
  - given: { finding.id: cpu-starved, finding.kind: threads, job.ranks: 4, cpu.usableCores: 2 }
    expect: fires
  - given: { finding.id: idle-cores, job.ranks: 0 }
    expect: quiet
