// A solver that saves its state every so many steps, and goes back to the last save after a fault, which it injects.
// Saving too often wastes time, and so does saving too seldom. rules/checkpoint-interval.yaml finds the best interval.
//   node examples/checkpoint.mjs [--steps 60000] [--interval 20] [--steps-per-fault 500]
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { gunzipSync, gzipSync } from 'node:zlib';
import { counter, knob, region } from 'scansion/skeletons';

const { values: flags } = parseArgs({
  options: {
    steps: { type: 'string', default: '60000' },
    interval: { type: 'string', default: '20' },
    'steps-per-fault': { type: 'string', default: '500' },
  },
});
const steps = Number(flags.steps);

const interval = knob('interval', { value: Number(flags.interval), min: 1, max: 5000 });
const faults = counter('faults');
// A change of a knob is judged by the counter of this name.
const progress = counter('progress');

const heat = Float64Array.from({ length: 32_768 }, (_, at) => Math.sin(at / 1000) ** 2);
const bytes = new Uint8Array(heat.buffer);
const folder = await mkdtemp(join(tmpdir(), 'checkpoint-'));
const path = join(folder, 'heat.gz');

function step() {
  for (let at = 1; at < heat.length - 1; at++) heat[at] += (heat[at - 1] - 2 * heat[at] + heat[at + 1]) / 4;
}
const save = () => writeFile(path, gzipSync(bytes));

/** False if a fault came first. */
function advance(count) {
  for (let done = 0; done < count; done++) {
    region('step', step);
    if (Math.random() * Number(flags['steps-per-fault']) < 1) return false;
  }
  return true;
}

let isStopping = false;
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => (isStopping = true));

let saved = 0;
await save();
while (saved < steps && !isStopping) {
  const count = Math.min(interval.value, steps - saved);
  if (advance(count)) {
    await region('save', save);
    saved += count;
    progress.add(count);
  } else {
    faults.add();
    bytes.set(gunzipSync(await readFile(path)));
  }
}
await rm(folder, { recursive: true });
console.log(`After ${saved} steps, the middle is at ${heat[heat.length / 2].toFixed(6)}.`);
process.exitCode = saved < steps ? 1 : 0;
