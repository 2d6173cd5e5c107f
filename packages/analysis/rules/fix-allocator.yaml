# glibc gives large blocks back to the kernel as they are freed, and each new one is faulted in again.
id: fix-allocator
when: finding.kind == 'faults' && finding.runtime != 'java'
say: Let malloc keep what is freed, with MALLOC_MMAP_MAX_=0 and a high MALLOC_TRIM_THRESHOLD_. It helps if large blocks come and go, and may take more memory.
fix:
  for: kernel-bound
  env: { MALLOC_MMAP_MAX_: 0, MALLOC_TRIM_THRESHOLD_: 1073741824 }
tests:
  - given: { finding.kind: faults, finding.runtime: python }
    expect: fires
  - given: { finding.kind: calls }
    expect: quiet
