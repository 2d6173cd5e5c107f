// Gathers what a comparison reads of two runs.
import { baselineOf, type ComparedRun, compareRuns, judgeGate, typicalOf } from '@scansion/analysis';
import { type Comparison, type Gate, type Pair, Refusal } from '@scansion/protocol';
import { summaryOf } from '../jobs/describe.ts';
import type { Services } from '../services.ts';
import { readLikeRuns } from '../store/read-namesakes.ts';

type Parts = Pick<Services, 'catalogue' | 'models'>;

async function findRun(idOrName: string, { catalogue, models }: Parts): Promise<ComparedRun> {
  const snapshot = await catalogue.find(idOrName);
  const { job, inputs } = snapshot;
  return { job, inputs, needs: await models.describe(snapshot), work: await catalogue.work(snapshot) };
}

export async function compareJobs(names: Pair<string>, parts: Parts): Promise<Comparison> {
  const [a, b] = [await findRun(names.a, parts), await findRun(names.b, parts)];
  return { a: summaryOf(a.job), b: summaryOf(b.job), ...compareRuns(a, b) };
}

export async function gateJob(
  name: string,
  { slower: allowed, against }: { slower: number; against?: string | undefined },
  { catalogue, reader }: Pick<Services, 'catalogue' | 'reader'>,
): Promise<Gate> {
  const findWhole = async (idOrName: string) => {
    const snapshot = await catalogue.find(idOrName);
    const { id, state, headline, attached } = snapshot.job;
    if (state === 'succeeded' && !attached) return snapshot;
    throw new Refusal(
      'conflict',
      `Only a whole run that succeeded can be judged, and job ${id} is not one. ${headline.text}`,
    );
  };
  const [own, chosen] = [await findWhole(name), against === undefined ? undefined : await findWhole(against)];
  const { head, job } = chosen ?? own;
  const baseline = baselineOf(
    (await readLikeRuns(reader, head, job.name)).filter(({ id }) => id !== own.job.id),
    allowed,
  );
  const typical = typicalOf(baseline);
  const reference = chosen ?? (typical && (await catalogue.find(typical.id)));
  return judgeGate(own.job, baseline, reference?.job, { allowed, isChosen: chosen !== undefined });
}
