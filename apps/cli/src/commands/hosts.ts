import { call } from '@scansion/client/api';
import { columns, print, printJson } from '@scansion/client/terminal';
import {
  clustersIn,
  format,
  formatBytes,
  formatFreeGpus,
  formatNumber,
  freeOn,
  type Host,
  type HostList,
  isInTouch,
} from '@scansion/protocol';
import { describePeers, listCluster } from '../cluster-text.ts';

/** The pool's hosts, and then those of the batch systems. */
export const everyHost = (list: HostList) => [...list.hosts, ...clustersIn(list).flatMap(([, { nodes }]) => nodes)];

export function rowOf(host: Host): string[] {
  const { name, state, draining, cores, memoryBytes, jobs, labels } = host;
  const [load, free] = isInTouch(host) ? [host.load, freeOn(host)] : [];
  return [
    name,
    state.replace('-', ' ') + (draining ? ', draining' : ''),
    format(load?.cpu, 'share'),
    `${free ? formatNumber(free.cores) : '–'} of ${cores}${host.gpus ? `, and ${formatFreeGpus(free, host.gpus)}` : ''}`,
    `${format(free?.memoryBytes, 'bytes')} of ${formatBytes(memoryBytes)}`,
    String(jobs.length),
    Object.entries(labels)
      .map((pair) => pair.join('='))
      .join(' '),
  ];
}

export async function listHosts(options: { json?: boolean }): Promise<void> {
  const list = await call('GET', ['hosts']);
  if (options.json) return printJson(everyHost(list));
  const heads = ['HOST', 'STATE', "OWNER'S LOAD", 'FREE CORES', 'FREE MEMORY', 'JOBS', 'LABELS'];
  const tables = [
    ...(list.hosts.length > 0 ? [columns([heads, ...list.hosts.map(rowOf)])] : []),
    ...clustersIn(list).map(([name, cluster]) => listCluster(name, cluster)),
    ...(list.peers.length > 0 ? [describePeers(list.peers)] : []),
  ];
  if (tables.length === 0) return print('The pool has no hosts. Add this machine with: scansion agent');
  print(...tables.flatMap((lines) => ['', ...lines]).slice(1));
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
