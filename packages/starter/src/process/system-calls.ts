/** Its number on this machine, as /proc/PID/syscall gives it. */
export const WAIT4 = ({ x64: '61', arm64: '260' } as Record<string, string>)[process.arch];
