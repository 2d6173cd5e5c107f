import { existsSync } from 'node:fs';
import { call, getJob } from '@scansion/client/api';
import { printJson, tell } from '@scansion/client/terminal';
import { doubtOf, formatCommand, formatSeconds, MASK, Refusal, type RerunPlan } from '@scansion/protocol';
import { ensureHomeServer } from '../autostart.ts';
import { runWatched, wordsToRun } from '../child-run.ts';
import { describeRerun } from '../fix-text.ts';
import { loadStarter } from '../watching.ts';

async function demandRunnable(plan: RerunPlan): Promise<void> {
  const { directory, command, fix } = plan;
  if (command.some((word) => word.includes(MASK))) {
    const line = `cd ${formatCommand([directory])} && ${formatCommand(['scansion', ...wordsToRun(plan)])}`;
    throw new Refusal('bad-input', `Its secrets were not kept. Put them in the place of ${MASK}, and run: ${line}`);
  }
  if (!existsSync(directory)) throw new Refusal('not-found', `It ran in ${directory}, which is not on this machine.`);
  if (fix?.needs && !(await loadStarter('rerun')).locate(fix.needs)) {
    throw new Refusal('unavailable', `${fix.summary} But ${fix.needs} is not on the PATH. Install it first.`);
  }
}

export async function rerun(name: string, options: { fix?: boolean; json?: boolean }): Promise<void> {
  await ensureHomeServer();
  const plan = await call('GET', ['jobs', name, 'rerun'], { fix: Boolean(options.fix) });
  await demandRunnable(plan);
  const before = await getJob(plan.job);
  if (plan.fix) tell(plan.fix.summary);
  tell(`running ${formatCommand(plan.command)}${plan.flags.length > 0 ? `, under ${formatCommand(plan.flags)}` : ''}`);
  const quiet = options.json ? ['--quiet'] : [];
  process.exitCode = await runWatched(
    { ...plan, flags: [...plan.flags, ...quiet] },
    { directory: plan.directory, stdio: [0, options.json ? 2 : 1, 2] },
  );
  const isNew = (id: string) => !before.reruns?.some(({ after }) => after === id);
  const result = (await getJob(plan.job)).reruns?.find((each) => each.before === plan.job && isNew(each.after));
  if (!result) throw new Refusal('unavailable', 'The server has no record of the rerun, so it has no gain to give.');
  if (options.json) return printJson(result);
  const after = await getJob(result.after);
  const times = [after, before].map(({ totals }) => formatSeconds(totals.wallSeconds)).join(' against ');
  // Standard output is the job's, and may be going to a file.
  tell(`Rerun ${after.id} took ${times}: ${describeRerun(result)}. ${doubtOf(result) ?? ''}`.trim());
}
