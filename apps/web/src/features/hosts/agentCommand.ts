import { formatCommand, type Host } from '@scansion/protocol';

const MiB = 2 ** 20;

/** Without them, a host that comes back would have another name, and offer its whole machine to any job. */
function flagsOf({ name, cpus, cores, memoryBytes, labels, kernel }: Host): string[] {
  const memory = memoryBytes === kernel?.memoryBytes ? [] : ['--memory', `${Math.floor(memoryBytes / MiB)}M`];
  const labelled = Object.entries(labels).flatMap((pair) => ['--label', pair.join('=')]);
  return ['--name', name, '--cpus', cpus, '--cores', String(cores), ...memory, ...labelled];
}

/** What joins a machine to this server, or a known host again as it was. With no address, an agent starts a server. */
export function agentCommand(url: string, token: string, host?: Host): string {
  const agent = formatCommand(['scansion', 'agent', ...(host ? flagsOf(host) : [])]);
  return `SCANSION_URL=${formatCommand([host?.serverUrl ?? url])} SCANSION_TOKEN=${token} ${agent}`;
}
