// An uneven pipeline: blocks of a log are written, hashed and compressed, and compressing is much the slowest.
//   node examples/archive.mjs [--blocks 1200] [--replicas 1] [--workers BUDGET] [--out log.gz]
import { closeSync, openSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { pipeline, threaded } from 'scansion/skeletons';

const { values: flags } = parseArgs({
  options: {
    blocks: { type: 'string', default: '1200' },
    replicas: { type: 'string', default: '1' },
    workers: { type: 'string' },
    out: { type: 'string' },
  },
});
const tasks = new URL('./tasks/archive.mjs', import.meta.url);
const seeds = Array.from({ length: Number(flags.blocks) }, (_, block) => block + 1);

const blocks = pipeline(seeds, { name: 'archive', workers: flags.workers && Number(flags.workers) })
  .stage('write', threaded(tasks, 'writeLog'))
  .stage('hash', threaded(tasks, 'hash'))
  .stage('compress', threaded(tasks, 'compress'), { replicas: Number(flags.replicas) });

const file = flags.out && openSync(flags.out, 'w');
const digests = new Set();
let plainBytes = 0;
let packedBytes = 0;
// The results keep their order, and gzip members in a row are one gzip file.
for await (const block of blocks) {
  if (file) writeFileSync(file, block.packed);
  digests.add(block.digest);
  plainBytes += block.plainBytes;
  packedBytes += block.packed.length;
}
if (file) closeSync(file);
console.log(`Packed ${digests.size} different blocks from ${plainBytes} bytes to ${packedBytes}.`);
