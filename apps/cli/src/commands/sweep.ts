import { createHash, randomInt } from 'node:crypto';
import { call } from '@scansion/client/api';
import { requireServer } from '@scansion/client/endpoint';
import { print, printJson, tell } from '@scansion/client/terminal';
import {
  defaultName,
  formatSeconds,
  formatValues,
  maskCommand,
  maskSpec,
  Refusal,
  SWEEP_LABELS,
  type Sweep,
} from '@scansion/protocol';
import { ensureHomeServer } from '../autostart.ts';
import { INTERRUPTED, runChild, runWatched, wasInterrupted } from '../child-run.ts';
import { linkFor, STDERR } from '../links.ts';
import { combine, fill, type Varied, variablesOf } from '../sweep/settings.ts';
import { type Placing, Submitter, type SweptRun } from '../sweep/submitter.ts';
import { describeSweep } from '../sweep/table.ts';

interface SweepOptions extends Placing {
  vary?: Varied;
  name?: string;
  label?: Record<string, string>;
  repeat: number;
  warmup?: number;
  prepare?: string;
  json?: boolean;
}

export const SWEEP_ID = /^[\da-f]{8}-\d+$/;

export const findSweep = (id: string) =>
  call('GET', ['sweeps', id]).catch((error) => {
    if (error instanceof Refusal && error.code === 'not-found') return undefined;
    throw error;
  });

/** The same command gives the same ids, so it goes on with its last sweep unless that is whole. */
async function openSweep(identity: unknown): Promise<{ id: string; sweep: Sweep | undefined }> {
  const stem = createHash('sha256').update(JSON.stringify(identity)).digest('hex').slice(0, 8);
  for (let number = 1; ; number++) {
    const id = `${stem}-${number}`;
    const sweep = await findSweep(id);
    if (!sweep || sweep.doneRuns < sweep.plannedRuns) return { id, sweep };
  }
}

/** The settings with the fewest runs, by their numbers. They are shuffled, so that drift hits all alike. */
function nextRound(sweep: Sweep | undefined, count: number, runsEach: number): number[] {
  const known = new Map(
    sweep?.settings.map(({ number, jobs, isDropped }) => [number, isDropped ? runsEach : jobs.length]),
  );
  const runs = Array.from({ length: count }, (_, at) => known.get(at + 1) ?? 0);
  const fewest = Math.min(runsEach - 1, ...runs);
  const due = runs.flatMap((done, at) => (done === fewest ? { number: at + 1, order: randomInt(2 ** 32) } : []));
  return due.sort((a, b) => a.order - b.order).map(({ number }) => number);
}

export async function sweep(command: string[], options: SweepOptions): Promise<void> {
  const { vary, repeat, warmup = 0, prepare, on, json } = options;
  if (!vary || command.length === 0)
    throw new Refusal(
      'bad-input',
      'Give what to vary and a command, as in: scansion sweep --vary n=1,2,4 -- make -j{n}',
    );
  const stray = on === 'here' && (['cores', 'gpus', 'nodes', 'tasks', 'send'] as const).find((flag) => options[flag]);
  if (stray) throw new Refusal('bad-input', `--${stray} is asked of a launcher. Add --on, or leave it out.`);
  const settings = combine(vary, repeat);
  variablesOf(command, settings[0] ?? {});
  const name = options.name ?? defaultName(maskCommand(command));
  const shown = settings.map((env) => maskSpec({ command: [], env }).env);
  await ensureHomeServer();
  let { id, sweep } = await openSweep([name, process.cwd(), maskCommand(command), shown, on, repeat]);
  tell(`${sweep ? 'going on with' : 'watch'} sweep ${id} at ${linkFor(STDERR, requireServer(), `/sweeps/${id}`)}`);
  const stdio = ['ignore' as const, json ? 2 : 1, 2];
  const submitter = new Submitter(options, sweep?.host ?? '');

  const runOf = (number: number): SweptRun => {
    const values = settings[number - 1] ?? {};
    const labels = {
      ...options.label,
      [SWEEP_LABELS.id]: id,
      [SWEEP_LABELS.setting]: `${number}/${settings.length}`,
      [SWEEP_LABELS.runs]: String(repeat),
      ...Object.fromEntries(
        Object.entries(shown[number - 1] ?? {}).map(([key, value]) => [SWEEP_LABELS.value + key, value]),
      ),
    };
    const words = command.map((word) => fill(word, values));
    return { name, labels, flags: ['--quiet', '--log'], command: words, env: variablesOf(command, values), values };
  };

  /** `queued` are the ids of this run and of those after it, if they have been submitted as an array. */
  const runOne = async (number: number, isTimed: boolean, queued: string[] = []): Promise<number> => {
    const run = runOf(number);
    const { env } = run;
    if (prepare !== undefined) {
      const code = await runChild(['sh', '-c', fill(prepare, run.values)], { env, stdio });
      if (wasInterrupted()) return INTERRUPTED;
      if (code !== 0)
        throw new Refusal(
          'conflict',
          `--prepare ended with status ${code}. What was measured is kept, and the same command goes on from there.`,
        );
    }
    if (!isTimed) return runChild(run.command, { env, stdio });
    if (on === 'here') return runWatched(run, { env, stdio });
    const { exitCode } = await submitter.awaitFirst(queued.length > 0 ? queued : [await submitter.submit(run)]);
    return submitter.isCancelled ? INTERRUPTED : (exitCode ?? 1);
  };

  let isStopped = false;
  for (let left = on === 'here' ? warmup : 0; left > 0 && !isStopped; left--)
    isStopped = (await runOne(1, false)) === INTERRUPTED || wasInterrupted();
  // A run that leaves no record is tried again, but not for ever.
  for (let rounds = 2 * repeat; rounds > 0 && !isStopped; rounds--) {
    const round = nextRound(sweep, settings.length, repeat);
    // What prepares a run happens here, between the runs.
    const array = (prepare === undefined && (await submitter.submitArray(round.map(runOf)))) || [];
    for (const [at, number] of round.entries()) {
      const startMs = performance.now();
      const code = await runOne(number, true, array.slice(at));
      isStopped = code === INTERRUPTED || wasInterrupted();
      if (isStopped) break;
      const progress = `${(sweep?.doneRuns ?? 0) + at + 1} of ${sweep?.plannedRuns ?? settings.length * repeat}`;
      const outcome =
        code === 0 ? `done after ${formatSeconds((performance.now() - startMs) / 1000)}` : `failed with status ${code}`;
      tell(`${progress}: ${formatValues(shown[number - 1] ?? {})} ${outcome}`);
    }
    if (round.length === 0) break;
    sweep = await findSweep(id);
  }
  if (isStopped) tell('Stopped. What was measured is kept, and the same command goes on from there.');
  process.exitCode = isStopped ? INTERRUPTED : sweep?.best ? 0 : 1;
  if (sweep && json) printJson(sweep);
  else if (sweep) print('', ...describeSweep(sweep));
}
