// Why a job's code may not be sampled, and what would allow it.

export const SAMPLING_OBSTACLES = [
  'paranoid',
  'forbidden',
  'unsupported',
  'service-filter',
  'switched-off',
  'locked-memory',
] as const;
export type SamplingObstacle = (typeof SAMPLING_OBSTACLES)[number];

export const SAMPLING_ADVICE: Record<SamplingObstacle, { cause: string; cure: string }> = {
  paranoid: { cause: 'the kernel forbids sampling', cure: 'sudo sysctl kernel.perf_event_paranoid=2' },
  forbidden: {
    cause: 'the system call perf_event_open is forbidden here',
    cure: 'in a container, --cap-add PERFMON; elsewhere, a seccomp, SELinux or AppArmor policy that allows it',
  },
  unsupported: {
    cause: 'this kernel cannot sample',
    cure: 'a kernel with perf events, outside sandboxes such as gVisor',
  },
  'service-filter': {
    cause: "this service's filter of system calls might kill a sampler",
    cure: 'SystemCallFilter=perf_event_open in the unit, and SCANSION_SAMPLING=1',
  },
  'switched-off': { cause: 'sampling is switched off', cure: 'a run without SCANSION_SAMPLING=0' },
  'locked-memory': { cause: 'no memory may be locked for samples', cure: 'a higher ulimit -l' },
};

/** The one entry of a profile for all system time. */
export const KERNEL_FUNCTION = '(in the kernel)';
