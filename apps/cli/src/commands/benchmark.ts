import { call } from '@scansion/client/api';
import { columns, print, printJson, tell } from '@scansion/client/terminal';
import {
  CLUSTERS,
  clustersIn,
  formatCommand,
  formatCount,
  formatScore,
  type Host,
  isCluster,
  MICRO_BENCHMARKS,
  Refusal,
} from '@scansion/protocol';
import { everyHost } from './hosts.ts';

const FOLLOW = 'Each host runs it once it is idle. For the scores:  scansion benchmark list';

async function batchHints(name: string | undefined): Promise<string[]> {
  return clustersIn(await call('GET', ['hosts'])).map(([on]) => {
    const { title, hostWord } = CLUSTERS[on];
    return `${title}'s ${hostWord}s run it only when asked:  scansion benchmark run ${name ? `${name} ` : ''}--on ${on}`;
  });
}

export async function addBenchmark(name: string, command: string[], { directory }: { directory?: string }) {
  if (command.length === 0) {
    throw new Refusal(
      'bad-input',
      `Give the command to time, as in: scansion benchmark add ${name} -- ./solve small.dat`,
    );
  }
  await call('POST', ['benchmarks'], { name, command, directory });
  print(`Registered ${name}. ${FOLLOW}`, ...(await batchHints(name)));
}

export async function runBenchmark(
  name: string | undefined,
  options: { host?: string; on: string; partition?: string; cores?: number },
): Promise<void> {
  if (!isCluster(options.on) && (options.partition ?? options.cores) !== undefined) {
    throw new Refusal(
      'bad-input',
      'Only a batch system knows --partition and --cores. Add --on slurm, or --on condor.',
    );
  }
  const { jobs } = await call('POST', ['benchmarks', 'run'], { name, ...options });
  if (!jobs) return print(FOLLOW, ...(await batchHints(name)));
  tell(`Submitted ${formatCount(jobs.length, 'job')}, one for each node. For the scores:  scansion benchmark list`);
  print(...jobs);
}

export async function removeBenchmark(name: string): Promise<void> {
  await call('DELETE', ['benchmarks', name]);
  print(`Removed ${name}.`);
}

function scoreOf({ benchmarks: { results, running, due } }: Pick<Host, 'benchmarks'>, name: string): string {
  const result = results.find((each) => each.name === name);
  const state = running === name ? 'running' : due.includes(name) ? 'due' : undefined;
  if (!result) return state ?? '–';
  return formatScore(result) + (state ? ` (${state})` : '');
}

export async function listBenchmarks(options: { json?: boolean }): Promise<void> {
  const [{ benchmarks }, hosts] = await Promise.all([
    call('GET', ['benchmarks']),
    call('GET', ['hosts']).then(everyHost),
  ]);
  if (options.json)
    return printJson({ benchmarks, hosts: hosts.map(({ name, benchmarks }) => ({ name, ...benchmarks })) });
  const names = [...MICRO_BENCHMARKS, ...benchmarks.map(({ name }) => name)];
  const rows = hosts.map((host) => [host.name, ...names.map((name) => scoreOf(host, name))]);
  const faults = hosts.flatMap(({ name: host, benchmarks: { results } }) =>
    results.flatMap(({ name, score, note }) => (score === null ? `${name} on ${host}: ${note}` : [])),
  );
  const notes = [...benchmarks.map(({ name, command }) => `${name} is: ${formatCommand(command)}`), ...faults];
  print(
    ...(rows.length > 0
      ? columns([['HOST', ...names], ...rows])
      : ['The pool has no hosts. Add one with: scansion agent']),
    ...(notes.length > 0 ? ['', ...notes] : []),
  );
}
