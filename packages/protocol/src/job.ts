import type { Finding } from './answers/findings.ts';
import type { JobState } from './choices.ts';

export function isActive(job: { state: JobState }): boolean {
  return job.state === 'running' || job.state === 'queued';
}

/** Where it runs, in a few words. */
export function formatHosts(hosts: readonly string[]): string {
  return hosts.length > 3 ? `${hosts[0]} and ${hosts.length - 1} other hosts` : hosts.join(', ');
}

export function stillHolds(finding: Finding): boolean {
  return finding.spans.at(-1)?.toSeconds === null;
}
