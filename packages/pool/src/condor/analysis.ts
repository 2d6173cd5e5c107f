// Why HTCondor does not run a job, in plain words.
import { formatCount } from '@scansion/protocol';
import type { LogState } from './event-log.ts';

const MOST_CHARS = 8000;
const SHOWN_CHARS = 200;

/** By the codes of HTCondor's manual. */
const HOLDS: [codes: number[], cause: string, fix: string][] = [
  [[1, 15], 'someone put it on hold', ''],
  [[3, 5, 26], "a policy of the pool's stopped it", "Ask the pool's administrators about that policy."],
  [[4], 'its credentials are missing or have expired', 'Renew them.'],
  [[6], 'its slot could not start it', 'The slots need /bin/sh.'],
  [[7, 8, 14, 22], "HTCondor cannot open its files in the server's home", 'Check that home, and its disk for room.'],
  [[12, 33], 'its files could not be brought back', "Check the server's disk for room, or fetch less."],
  [[13, 32], 'its files could not be sent to the slot', 'Send less, or try again.'],
  [[21], "its slot's own policy stopped it", "Ask the pool's administrators about that policy."],
  [[34], 'it used more memory or disk than it asked for', 'Cancel it, and submit it with more --memory.'],
  [[46, 47], 'it ran longer than the pool allows', 'Split it into shorter jobs.'],
];

export function explainHold(jobId: string, { code }: NonNullable<LogState['hold']>): string {
  const [, cause = `of a cause with the code ${code}`, fix = ''] = HOLDS.find(([codes]) => codes.includes(code)) ?? [];
  return `HTCondor holds it, because ${cause}. ${fix} To let it start again: condor_release ${jobId}`.replace(
    / +/g,
    ' ',
  );
}

export interface Analysis {
  summary: string;
  /** As HTCondor printed it. */
  whole: string;
}

/** Reads what `condor_q -better-analyze` prints. Its wording changes between releases, so the whole is kept too. */
export function readAnalysis(output: string): Analysis {
  const whole = output
    .replace(/^-- Schedd.*$/m, '')
    .trim()
    .slice(-MOST_CHARS);
  const count = (words: string) => Number(new RegExp(`(\\d+) (?:slots? )?${words}`).exec(output)?.[1] ?? Number.NaN);
  const steps = [...output.matchAll(/^\[\d+\] +(\d+) +(.*)$/gm)];
  const unmet = steps.find(([, matched]) => matched === '0')?.[2];
  const [able, refusing] = [count('(?:are able|match and are willing)'), count('reject your job')];
  const busy = (count('match and are already') || 0) + (count('(?:match but are serving|would match if drained)') || 0);
  const summary =
    able > 0
      ? `${formatCount(able, 'slot')} could run it, so it should start in HTCondor's next round.`
      : busy > 0
        ? `The ${formatCount(busy, 'slot')} that would do ${busy === 1 ? 'is' : 'are'} busy.`
        : refusing > 0
          ? `The ${formatCount(refusing, 'slot')} that would do ${refusing === 1 ? 'refuses' : 'refuse'} it, by the owner's policy.`
          : unmet
            ? `No slot now meets ${unmet.length > SHOWN_CHARS ? `${unmet.slice(0, SHOWN_CHARS)}…` : unmet}.`
            : steps.length > 0
              ? 'No slot now meets all its conditions at once.'
              : '';
  return { summary, whole };
}
