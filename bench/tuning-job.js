// The two workloads of the tuning benchmark that no example covers. Both run until they are cancelled.
//   tiny CHUNK                 tasks of a few microseconds
//   shifting WORKERS SECONDS   a service that does best with 4 clients, and after SECONDS with 24
import { setTimeout as delay } from 'node:timers/promises';

const BUILT = 'scansion/skeletons';
/** @type {typeof import('@scansion/skeletons')} */
const { farm, threaded } = await import(BUILT);

const STEPS = 2000;
const [kind, setting, shiftSeconds] = process.argv.slice(2);

function* endless() {
  for (;;) yield STEPS;
}

let clients = 0;
async function call() {
  const bestClients = performance.now() / 1000 < Number(shiftSeconds) ? 4 : 24;
  await delay(30 * (1 + (++clients / bestClients) ** 2));
  clients--;
}

const results =
  kind === 'tiny'
    ? farm(endless(), threaded(new URL('./farm-task.js', import.meta.url)), { chunk: Number(setting) || 'factoring' })
    : farm(endless(), call, { workers: Number(setting), ordered: false });
for await (const _ of results);
