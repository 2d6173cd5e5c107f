# Node with a larger heap collects less often.
id: fix-node-heap
let:
  size: min(8 * metric.runtime.heapLimitBytes, metric.runtime.heapBytes + metric.host.memoryAvailableBytes / 2)
  mebibytes: round(size / 1048576)
  # Where one thread does the program's work, that work's time remains, however many cores the collector frees.
  working: max(0.1, cpu.cores - metric.runtime.gcCores)
when: finding.runtime == 'node' && metric.runtime.heapLimitBytes > 0 && size > 1.5 * metric.runtime.heapLimitBytes
say: "Give node a larger heap, with --max-old-space-size={string(mebibytes)} --max-semi-space-size=128."
fix:
  for: gc-bound
  remove: [--max-old-space-size, --max_old_space_size, --max-semi-space-size]
  add: ["--max-old-space-size={mebibytes}", --max-semi-space-size=128]
  gain: "working < 1 ? 1 / (working + metric.runtime.gcCores / 8) : 1 / (1 - 0.85 * finding.cost)"
tests:
  - given:
      {
        finding.runtime: node,
        metric.runtime.heapBytes: 1e8,
        metric.runtime.heapLimitBytes: 134217728,
        metric.host.memoryAvailableBytes: 1e10,
      }
    expect: fires
  - given:
      {
        finding.runtime: node,
        metric.runtime.heapBytes: 1e8,
        metric.runtime.heapLimitBytes: 134217728,
        metric.host.memoryAvailableBytes: 1e8,
      }
    expect: quiet
