// A farm on the Node library, whose tasks each call the benchmark's service: tuning-job.js PORT WORKERS.
import { once } from 'node:events';
import { connect } from 'node:net';

const BUILT = 'scansion/skeletons';
/** @type {typeof import('@scansion/skeletons')} */
const { farm } = await import(BUILT);
const [port = 0, workers] = process.argv.slice(2).map(Number);

function* endless() {
  for (;;) yield port;
}

/** @param {number} to */
const call = (to) => once(connect(to, '127.0.0.1').resume(), 'end');
for await (const _ of farm(endless(), call, { workers, chunk: 1, ordered: false }));
