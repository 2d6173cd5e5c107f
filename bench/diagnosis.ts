// npm run bench -- diagnosis [refused] [NAME…]
// Whether the verdict on a whole run of a real program is right. With `refused`, as a plain user who may not sample.
import { format, type Job, NOTABLY_UNKNOWN } from '@scansion/protocol';
import { CORPUS, ON_TWO_CORES, type Program, prepare } from './corpus.ts';
import { type Rig, withServer } from './rig.ts';

/** A fault is real only if its cure gains this much. */
const REAL_GAIN = 1.2;
type Outcome = 'right' | 'unknown' | 'wrong' | 'not-real';

function judge({ ids }: Program, { findings, account, headline }: Job, gain: number | null): Outcome {
  const [top] = findings;
  const isFault = top !== undefined && top.severity !== 'info';
  if (gain !== null && gain < REAL_GAIN) return 'not-real';
  if (ids.length > 0 && top && ids.includes(top.id) && (isFault || top.id === 'idle-cores')) return 'right';
  if (isFault) return 'wrong';
  if (account.shares.unknown >= NOTABLY_UNKNOWN && headline.tone !== 'good') return 'unknown';
  return ids.length === 0 ? 'right' : 'wrong';
}

async function diagnose(rig: Rig, program: Program, isRefused: boolean) {
  const { name, script, cure } = program;
  const watch = async (as: string, SCRIPT: string) => {
    const line = `${ON_TWO_CORES} ${isRefused ? './refuse-sampling' : ''} $S run --quiet --name ${as} -- bash -c "$SCRIPT" >/dev/null`;
    await (isRefused ? rig.asPlainUser(line, { SCRIPT, HOME: rig.directory }) : rig.bash(line, { env: { SCRIPT } }))
      .done;
    const job = await rig.get<Job>(`/jobs/${as}`);
    if (job.state !== 'succeeded') throw new Error(`${as} did not succeed: ${SCRIPT}`);
    return job;
  };
  const job = await watch(name, script);
  // The cures are measured by the run that may sample.
  const cured = cure && !isRefused ? await watch(`${name}-cured`, cure) : undefined;
  const gain = cured ? job.totals.wallSeconds / cured.totals.wallSeconds : null;
  const { headline, account, findings } = job;
  return {
    name,
    isHealthy: !cure,
    outcome: judge(program, job, gain),
    isPraised: headline.tone === 'good',
    gain,
    top: findings[0]?.id ?? 'nothing',
    headline: headline.text,
    shares: account.shares,
  };
}

export async function diagnosis(words: string[]) {
  const isRefused = words.includes('refused');
  const names = words.filter((word) => word !== 'refused');
  const results: Awaited<ReturnType<typeof diagnose>>[] = [];
  await withServer(async (rig) => {
    await prepare(rig);
    for (const program of CORPUS.filter(({ name }) => names.length === 0 || names.includes(name))) {
      const result = await diagnose(rig, program, isRefused);
      results.push(result);
      const { name, outcome, top, gain, headline, shares } = result;
      const classes = Object.entries(shares).flatMap(([each, share]) =>
        share >= 0.05 ? `${each} ${format(share, 'share')}` : [],
      );
      console.error(
        `${name}: ${outcome}, ${top}${gain ? `; cured ${format(gain, 'gain')}` : ''}; ${classes.join(', ')}\n  ${headline}`,
      );
    }
  });
  const judged = results.filter(({ outcome }) => outcome !== 'not-real');
  const [healthy, faulty] = [judged.filter(({ isHealthy }) => isHealthy), judged.filter(({ isHealthy }) => !isHealthy)];
  const tally = (some: typeof results) => {
    const count = (wanted: Outcome) => some.filter(({ outcome }) => outcome === wanted).length;
    const praised = some.filter(({ isPraised }) => isPraised).length;
    return { programs: some.length, right: count('right'), unknown: count('unknown'), wrong: count('wrong'), praised };
  };
  const figures = { faulty: tally(faulty), healthy: tally(healthy), notReal: results.length - judged.length, results };
  const say = (kind: 'faulty' | 'healthy') => {
    const { programs, right, unknown, wrong, praised } = figures[kind];
    return `Of ${programs} ${kind} programs: ${right} right, ${unknown} unknown, ${wrong} wrong; ${praised} praised`;
  };
  return {
    figures,
    lines: [say('faulty'), say('healthy'), `Left out, since the cure gained under ${REAL_GAIN}: ${figures.notReal}`],
  };
}
