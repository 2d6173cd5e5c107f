import { call } from '@scansion/client/api';
import { columns, print, printJson, tell } from '@scansion/client/terminal';
import { formatCount, Refusal, type Removal } from '@scansion/protocol';
import { ensureHomeServer } from '../autostart.ts';

const ANSWER_MS = 300_000;
const MOST_LISTED = 20;

interface RemoveOptions {
  olderThan?: number;
  label?: Record<string, string>;
  dryRun?: boolean;
  json?: boolean;
}

const SKIPPED: Record<Removal['skipped'][number]['reason'], (job: string) => string> = {
  'not-found': (job) => `No job has the id or name "${job}". "scansion jobs" lists them.`,
  active: (job) => `Job ${job} has not ended, so it stays. Wait for it, or cancel it first.`,
};

export async function remove(jobs: string[], { olderThan, label, dryRun, json }: RemoveOptions): Promise<void> {
  const isFiltered = olderThan !== undefined || label !== undefined;
  if (isFiltered === jobs.length > 0) {
    throw new Refusal('bad-input', 'Name the jobs, or else choose them with --older-than DAYS or --label KEY=VALUE.');
  }
  await ensureHomeServer();
  const choice = isFiltered ? { olderThanDays: olderThan, labels: label } : { jobs };
  const removal = await call('POST', ['jobs', 'remove'], { ...choice, dryRun }, ANSWER_MS);
  const { removed, skipped, isErased } = removal;
  if (json) printJson(removal);
  else if (removed.length > 0) {
    const listed = dryRun || removed.length <= MOST_LISTED ? removed : [];
    const count = `${dryRun ? 'Would remove' : 'Removed'} ${formatCount(removed.length, 'run')}.`;
    print(...columns(listed.map(({ id, name }) => [id, name])), count);
  } else if (isFiltered) print('No ended run matches.');
  for (const { job, reason } of skipped) tell(SKIPPED[reason](job));
  if (!isErased && !dryRun) {
    tell("The store's file still holds removed text. The server rewrites it as soon as it can, given room for a copy.");
  }
  if (!isFiltered && skipped.length > 0) process.exitCode = 1;
}
