// npm run bench -- NAME [ARG…] [--json]
import { diagnosis } from './diagnosis.ts';
import { farm } from './farm.ts';
import { mpi } from './mpi.ts';
import { overhead } from './overhead.ts';
import { rules } from './rules.ts';
import { tuning } from './tuning.ts';

type Benchmark = (args: string[]) => Promise<{ figures: object; lines: string[] }>;
const BENCHMARKS = new Map<string, Benchmark>([
  ['diagnosis', diagnosis],
  ['farm', farm],
  ['mpi', mpi],
  ['overhead', overhead],
  ['rules', rules],
  ['tuning', tuning],
]);

const [name = '', ...args] = process.argv.slice(2).filter((word) => word !== '--json');
const benchmark = BENCHMARKS.get(name);
if (!benchmark) {
  console.error(`Name a benchmark: npm run bench -- ${[...BENCHMARKS.keys()].join(' | ')}`);
  process.exit(1);
}
const { figures, lines } = await benchmark(args);
console.log(process.argv.includes('--json') ? JSON.stringify(figures, null, 2) : lines.join('\n'));
