// One timed run in a process of its own: node bench/farm-run.js farm|piscina|loop ITEMS STEPS
import { availableParallelism } from 'node:os';
import { Piscina } from 'piscina';
import spin from './farm-task.js';

// The built package is what is measured. It may not be there when the types are checked.
const BUILT = 'scansion/skeletons';
/** @type {typeof import('@scansion/skeletons')} */
const { farm, threaded } = await import(BUILT);

const [pool = '', ...numbers] = process.argv.slice(2);
const [items = 0, steps = 0] = numbers.map(Number);
const workers = availableParallelism();
const taskUrl = new URL('./farm-task.js', import.meta.url);
/** Piscina's calls under way: enough to keep it fed, without the long queue that would slow it. */
const PISCINA_CALLS = 64 * workers;

/** @type {number[]} */
const residentBytes = [];
const tenth = Math.ceil(items / 10);
let done = 0;
let sum = 0;
/** @param {unknown} result */
function take(result) {
  sum += Number(result);
  if (++done % tenth === 0) residentBytes.push(process.memoryUsage.rss());
}

function* stream() {
  for (let item = 0; item < items; item++) yield steps;
}

const startedAtMs = performance.now();
const input = stream();
if (pool === 'farm') {
  for await (const result of farm(input, threaded(taskUrl), { workers, total: items })) take(result);
} else if (pool === 'piscina') {
  const piscina = new Piscina({ filename: taskUrl.href, minThreads: workers, maxThreads: workers });
  const feed = async () => {
    for (const item of input) take(await piscina.run(item));
  };
  await Promise.all(Array.from({ length: PISCINA_CALLS }, feed));
} else {
  for (const item of input) take(spin(item));
}
const seconds = (performance.now() - startedAtMs) / 1000;
if (sum !== items * spin(steps)) throw new Error(`${pool} gave wrong results.`);
console.log(JSON.stringify({ tasksPerSecond: items / seconds, residentBytes }));
