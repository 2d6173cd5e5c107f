// Gathers what a comparison reads of two runs.
import { type ComparedRun, compareRuns } from '@scansion/analysis';
import type { Comparison, Pair } from '@scansion/protocol';
import { summaryOf } from '../jobs/describe.ts';
import type { Services } from '../services.ts';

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
