import { call } from '@scansion/client/api';
import { columns, print, printError, printJson } from '@scansion/client/terminal';
import { formatCount, formatSeconds, Refusal, type Replay, type ReplayedRule } from '@scansion/protocol';
import { checkAll, problemsOf } from './check.ts';
import { readRuleFile } from './files.ts';

type ReplayedJob = Replay['jobs'][number];

/** One job is replayed whole, however long it ran. */
const ANSWER_MS = 600_000;
const MOST_STRETCHES = 10;
const CAVEAT = 'This is what would have been advised. No job followed it, so no gain is claimed.';

function silenceOf({ samples, noDataSamples }: ReplayedRule): string {
  if (samples === 0) return 'not run: the job is outside its scope, or too short';
  if (noDataSamples === samples) return 'no data: the job lacks what it reads';
  return `never fires${noDataSamples > 0 ? `; no data for ${noDataSamples} of ${samples} samples` : ''}`;
}

function linesOf(replayed: ReplayedRule): string[] {
  const { stretches } = replayed;
  if (stretches.length === 0) return [silenceOf(replayed)];
  const rows = stretches
    .slice(0, MOST_STRETCHES)
    .map(({ fromSeconds, toSeconds, proposal, summary }) => [
      `${formatSeconds(fromSeconds)} to ${formatSeconds(toSeconds)}`,
      proposal ? `${proposal.knob}=${proposal.value}` : '–',
      summary,
    ]);
  const more = stretches.length - rows.length;
  return [...columns(rows), ...(more > 0 ? [`and ${more} more, which --json lists`] : [])];
}

const differs = ({ draft, saved }: ReplayedJob) => JSON.stringify(draft.stretches) !== JSON.stringify(saved?.stretches);
const fires = (replayed: ReplayedRule | null) => Boolean(replayed?.stretches.length);

function describeJob(job: ReplayedJob): string[] {
  const { id, name, state, wallSeconds, isCut, draft, saved } = job;
  const under = (title: string, lines: string[]) =>
    lines.map((line, at) => `  ${(at === 0 ? title : '').padEnd('saved'.length)}  ${line}`);
  return [
    `${name} (${id}), ${state}, ${isCut ? 'its first ' : ''}${formatSeconds(wallSeconds)}`,
    ...under('file', linesOf(draft)),
    ...(saved ? under('saved', differs(job) || !fires(saved) ? linesOf(saved) : ['the same']) : []),
    '',
  ];
}

function tallyOf(jobs: ReplayedJob[], id: string): string {
  const count = (holds: (job: ReplayedJob) => boolean) => jobs.filter(holds).length;
  const lacking = count(({ draft }) => draft.samples > 0 && draft.noDataSamples === draft.samples);
  const ofFile = `The file fires on ${count(({ draft }) => fires(draft))} of ${formatCount(jobs.length, 'job')}`;
  const ofSaved = jobs.some(({ saved }) => saved)
    ? `The saved ${id} fires on ${count(({ saved }) => fires(saved))}, and they differ on ${count(differs) || 'none'}.`
    : `No rule ${id} is saved to compare with.`;
  return `${ofFile}${lacking > 0 ? `, and has no data on ${lacking}` : ''}. ${ofSaved}`;
}

export async function replayRule(path: string, job: string | undefined, { json }: { json?: boolean }): Promise<void> {
  const file = readRuleFile(path);
  const checked = checkAll([file]);
  const id = checked[0]?.id;
  if (!id) {
    printError(...checked.flatMap(problemsOf));
    throw new Refusal('bad-input', 'Nothing was replayed. Fix the file first.');
  }
  const replay = await call('POST', ['drafts', 'replay'], { text: file.text, job }, ANSWER_MS);
  if (json) return printJson(replay);
  const { jobs } = replay;
  if (jobs.length === 0) return print('No job is recorded yet. Record one with: scansion run -- COMMAND');
  const shown = jobs.filter(({ draft, saved }) => job !== undefined || fires(draft) || fires(saved));
  print(...shown.flatMap(describeJob), tallyOf(jobs, id), CAVEAT);
}
