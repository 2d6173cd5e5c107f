// A farm with uneven tasks: rows through the Mandelbrot set cost many times what those beside it do.
//   node examples/fractal.mjs [--width 2400] [--steps 8000] [--workers 1] [--out fractal.pgm]
import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { farm, phase, threaded } from 'scansion/skeletons';

const { values: flags } = parseArgs({
  options: {
    width: { type: 'string', default: '2400' },
    steps: { type: 'string', default: '8000' },
    workers: { type: 'string', default: '1' },
    out: { type: 'string' },
  },
});
const width = Number(flags.width);
const height = Math.round(width * 0.75);
const steps = Number(flags.steps);

phase('render');
const rows = Array.from({ length: height }, (_, row) => ({ row, width, height, steps }));
// From top to bottom the work would slow and then quicken, which a tuner could take for the effect of its change.
const scatter = ({ row }) => (row * 0.618_034) % 1;
rows.sort((a, b) => scatter(a) - scatter(b));

const renderRow = threaded(new URL('./tasks/fractal.mjs', import.meta.url), 'renderRow');
const pixels = Buffer.alloc(width * height);
let next = 0;
for await (const shades of farm(rows, renderRow, { name: 'fractal', workers: Number(flags.workers) })) {
  pixels.set(shades, rows[next++].row * width);
}

if (flags.out) {
  phase('save');
  writeFileSync(flags.out, Buffer.concat([Buffer.from(`P5 ${width} ${height} 255\n`), pixels]));
}
const inside = pixels.reduce((count, shade) => count + (shade === 0 ? 1 : 0), 0);
console.log(
  `Rendered ${width} by ${height}. The set's area is about ${((inside * 3.2 * 2.4) / pixels.length).toFixed(3)}.`,
);
