// A head and its hosts, each in a network namespace of its own. The machine's own network is not touched.
import { execFileSync, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import { need } from './programs.ts';

const ip = (line) => execFileSync('ip', line.split(' '));

/** Each host has a link of its own to the head. Every process in the namespaces ends with the test. */
export function makeNetwork(context, place, hosts) {
  need(context, 'ip', 'iproute2');
  const prefix = `scansion-${randomBytes(4).toString('hex')}-`;
  const namespaces = ['head', ...hosts].map((name) => prefix + name);
  const [head, ...others] = namespaces;
  if (spawnSync('ip', ['netns', 'add', head]).status !== 0) context.skip('needs the right to make a network namespace');
  context.onTestFinished(() => {
    for (const namespace of namespaces) {
      spawnSync('sh', ['-c', 'ip netns pids "$0" | xargs -r kill -9; ip netns delete "$0"', namespace]);
    }
    rmSync(place.path('home/server.json'), { force: true });
  });
  ip(`-n ${head} link set lo up`);
  for (const [index, namespace] of others.entries()) {
    ip(`netns add ${namespace}`);
    ip(`-n ${head} link add to${index} type veth peer name uplink netns ${namespace}`);
    ip(`-n ${head} address add 10.0.${index}.1/24 dev to${index}`);
    ip(`-n ${namespace} address add 10.0.${index}.2/24 dev uplink`);
    ip(`-n ${head} link set to${index} up`);
    ip(`-n ${namespace} link set uplink up`);
  }
  return {
    headAddressFor: (host) => `10.0.${hosts.indexOf(host)}.1`,
    scansion: (name, args, env) => place.start('ip', ['netns', 'exec', prefix + name, place.command, ...args], { env }),
    /** Packets vanish, and neither end is told. */
    setLink: (host, state) => ip(`-n ${head} link set to${hosts.indexOf(host)} ${state}`),
  };
}
