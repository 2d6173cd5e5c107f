import { call } from '@scansion/client/api';
import { columns, print, printJson } from '@scansion/client/terminal';
import { format, formatBytes, formatNumber, freeOn, type Host, type HostList, isInTouch } from '@scansion/protocol';
import { describeCluster } from '../slurm-text.ts';

/** The pool's hosts, and then Slurm's nodes. */
export const everyHost = ({ hosts, slurm }: HostList) => [...hosts, ...(slurm?.nodes ?? [])];

export function rowOf(host: Host): string[] {
  const { name, state, draining, cores, memoryBytes, jobs, labels } = host;
  const [load, free] = isInTouch(host) ? [host.load, freeOn(host)] : [];
  return [
    name,
    state.replace('-', ' ') + (draining ? ', draining' : ''),
    format(load?.cpu, 'share'),
    `${free ? formatNumber(free.cores) : '–'} of ${cores}`,
    `${format(free?.memoryBytes, 'bytes')} of ${formatBytes(memoryBytes)}`,
    String(jobs.length),
    Object.entries(labels)
      .map((pair) => pair.join('='))
      .join(' '),
  ];
}

export async function listHosts(options: { json?: boolean }): Promise<void> {
  const { hosts, slurm } = await call('GET', ['hosts']);
  if (options.json) return printJson(everyHost({ hosts, slurm }));
  if (hosts.length === 0 && slurm) return print(...describeCluster(slurm));
  if (hosts.length === 0) return print('The pool has no hosts. Add this machine with: scansion agent');
  const heads = ['HOST', 'STATE', "OWNER'S LOAD", 'FREE CORES', 'FREE MEMORY', 'JOBS', 'LABELS'];
  print(...columns([heads, ...hosts.map(rowOf)]), ...(slurm ? ['', ...describeCluster(slurm)] : []));
}

export async function drain(name: string, { undo, forget }: { undo?: boolean; forget?: boolean }): Promise<void> {
  if (forget) {
    await call('DELETE', ['hosts', name]);
    return print(`${name} is no longer in the pool.`);
  }
  const { jobs } = await call('POST', ['hosts', name, 'drain'], { on: !undo });
  const left = jobs.length > 0 ? ` It still runs: ${jobs.map((job) => job.name).join(', ')}.` : '';
  print(
    undo ? `${name} takes jobs again.` : `${name} takes no new jobs.${left} To end this: scansion drain --undo ${name}`,
  );
}
