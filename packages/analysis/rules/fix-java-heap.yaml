# A JVM with a larger heap collects less often.
id: fix-java-heap
let:
  size: min(8 * metric.runtime.heapLimitBytes, metric.runtime.heapBytes + metric.host.memoryAvailableBytes / 2)
  mebibytes: round(size / 1048576)
  # Where one thread does the program's work, that work's time remains, however many cores the collector frees.
  working: max(0.1, cpu.cores - metric.runtime.gcCores)
when: finding.runtime == 'java' && metric.runtime.heapLimitBytes > 0 && size > 1.5 * metric.runtime.heapLimitBytes
say: "Give java a larger heap, with -Xmx{string(mebibytes)}m."
fix:
  for: gc-bound
  remove: -Xmx
  add: "-Xmx{mebibytes}m"
  gain: "working < 1 ? 1 / (working + metric.runtime.gcCores / 8) : 1 / (1 - 0.85 * finding.cost)"
tests:
  - given:
      {
        finding.runtime: java,
        metric.runtime.heapBytes: 1e8,
        metric.runtime.heapLimitBytes: 134217728,
        metric.host.memoryAvailableBytes: 1e10,
      }
    expect: fires
  - given:
      {
        finding.runtime: java,
        metric.runtime.heapBytes: 1e8,
        metric.runtime.heapLimitBytes: 134217728,
        metric.host.memoryAvailableBytes: 1e8,
      }
    expect: quiet
