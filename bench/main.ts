// npm run bench -- NAME [ARG…] [--json]

import { Refusal } from '@scansion/protocol';
import { diagnosis } from './diagnosis.ts';
import { domains } from './domains.ts';
import { farm } from './farm.ts';
import { faults } from './faults.ts';
import { fixes } from './fixes.ts';
import { history } from './history.ts';
import { idleness } from './idleness.ts';
import { ingest } from './ingest.ts';
import { match } from './match.ts';
import { mpi } from './mpi.ts';
import { needs } from './needs.ts';
import { overhead } from './overhead.ts';
import { planted } from './planted.ts';
import { rules } from './rules.ts';
import { sampler } from './sampler.ts';
import { slowdown } from './slowdown.ts';
import { submit } from './submit.ts';
import { tuning } from './tuning.ts';
import { wall } from './wall.ts';

type Benchmark = (args: string[]) => Promise<{ figures: object; lines: string[] }>;
const BENCHMARKS = new Map<string, Benchmark>([
  ['diagnosis', diagnosis],
  ['domains', domains],
  ['farm', farm],
  ['faults', faults],
  ['fixes', fixes],
  ['history', history],
  ['idleness', idleness],
  ['ingest', ingest],
  ['match', match],
  ['mpi', mpi],
  ['needs', needs],
  ['overhead', overhead],
  ['planted', planted],
  ['rules', rules],
  ['sampler', sampler],
  ['slowdown', slowdown],
  ['submit', submit],
  ['tuning', tuning],
  ['wall', wall],
]);

const [name = '', ...args] = process.argv.slice(2).filter((word) => word !== '--json');
const benchmark = BENCHMARKS.get(name);
if (!benchmark) {
  console.error(`Name a benchmark: npm run bench -- ${[...BENCHMARKS.keys()].join(' | ')}`);
  process.exit(1);
}
const { figures, lines } = await benchmark(args).catch((error) => {
  if (!(error instanceof Refusal)) throw error;
  console.error(error.message);
  process.exit(1);
});
console.log(process.argv.includes('--json') ? JSON.stringify(figures, null, 2) : lines.join('\n'));
