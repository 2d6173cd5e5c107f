# Uneven OpenMP loops even out when their work is handed out as threads come free.
id: fix-openmp-schedule
when: finding.kind == 'threads'
say: Set OMP_SCHEDULE=dynamic. Only a loop with schedule(runtime) obeys it, so if the rerun gains nothing, give the loop schedule(dynamic).
fix:
  for: load-imbalance
  env: { OMP_SCHEDULE: dynamic }
tests:
  - given: { finding.kind: threads }
    expect: fires
  - given: { finding.kind: task }
    expect: quiet
