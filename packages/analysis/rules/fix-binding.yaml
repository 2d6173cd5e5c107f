# The launcher has bound a rank's threads to too few cores.
id: fix-binding
priority: 5
when: job.ranks > 0 && (finding.id == 'pinned-overlap' || finding.kind == 'placement')
say: Give the launcher --bind-to none, so that each rank's threads can reach the idle cores.
fix:
  for: [pinned-overlap, cpu-starved]
  program: [mpirun, mpiexec, mpirun.openmpi, mpiexec.hydra]
  remove: ["--bind-to *", "-bind-to *"]
  add: [--bind-to, none]
tests:
  - given: { job.ranks: 1, finding.id: pinned-overlap }
    expect: fires
  - given: { job.ranks: 0 }
    expect: quiet
