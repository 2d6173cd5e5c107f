// What differs between two runs, whether or not their times can be compared.
import {
  CORE_CLASSES,
  type ComparedFigure,
  type ComparedSetting,
  type CoreClass,
  formatCommand,
  type Job,
  METRICS,
  NOTABLY_UNKNOWN,
  type Precision,
  type Unit,
} from '@scansion/protocol';
import { type ComparedRun, secondsOf, taskCountOf } from './run.ts';

type Reading = (run: ComparedRun) => number | null | undefined;

const LEAST_CORE_SECONDS = 0.1;

const ofCpu = ({ job }: ComparedRun): Precision => (job.totals.isCpuLowerBound ? 'at-least' : 'exact');
const ofTasks = (run: ComparedRun) => taskCountOf(run)?.precision ?? 'exact';

const FIGURES: [ComparedFigure['group'], ComparedFigure['name'], Unit, Reading, typeof ofCpu?][] = [
  ['Time', 'Elapsed', 'seconds', secondsOf],
  ['Time', 'Predicted', 'seconds', ({ needs }) => needs.predicted?.seconds?.expected],
  ['Time', 'CPU time', 'seconds', ({ job }) => job.totals.cpuSeconds, ofCpu],
  ['Cores', 'Requested', 'cores', ({ needs }) => needs.requested.cores],
  ['Cores', 'Predicted', 'cores', ({ needs }) => needs.predicted?.cores?.expected],
  ['Cores', 'Used', 'cores', ({ needs }) => needs.used?.cores, ofCpu],
  ['Memory', 'Requested', 'bytes', ({ needs }) => needs.requested.memoryBytes],
  ['Memory', 'Predicted', 'bytes', ({ needs }) => needs.predicted?.memoryBytes?.expected],
  ['Memory', 'Used', 'bytes', ({ needs }) => needs.used?.peakMemoryBytes],
  [
    'GPU',
    'GPU busy',
    'share',
    ({ job: { gpu } }) => (gpu && gpu.shares.unknown < NOTABLY_UNKNOWN ? gpu.shares.busy : null),
  ],
  ['GPU', 'GPU time wasted', 'seconds', ({ job }) => job.gpu?.wastedSeconds],
  ['GPU', 'GPU memory', 'bytes', ({ job }) => job.gpu?.peakMemoryBytes],
  [
    'GPU',
    'GPU energy',
    'joules',
    ({ job }) => job.gpu?.energyJoules,
    ({ job }) => (job.gpu?.isEnergyLowerBound ? 'at-least' : 'exact'),
  ],
  ['Input', 'Files named', 'bytes', ({ inputs }) => inputs?.bytes || null],
  ['Work', 'Read', 'bytes', ({ work }) => work.readBytes],
  ['Work', 'Tasks seen', 'count', (run) => taskCountOf(run)?.tasks, ofTasks],
  ...CORE_CLASSES.map((name): (typeof FIGURES)[number] => [
    'Account',
    METRICS[`account.${name}`].label as Capitalize<CoreClass>,
    'seconds',
    ({ job: { account } }) => (account?.coreSeconds ? account.coreSeconds * account.shares[name] : null),
  ]),
];

export function compareFigures(a: ComparedRun, b: ComparedRun): ComparedFigure[] {
  const rows = FIGURES.map(([group, name, unit, read, precisionOf]) => ({
    group,
    name,
    unit,
    a: read(a) ?? null,
    b: read(b) ?? null,
    ...(precisionOf && { precision: { a: precisionOf(a), b: precisionOf(b) } }),
  }));
  return rows.filter((row) =>
    row.group === 'Account' ? Math.max(row.a ?? 0, row.b ?? 0) >= LEAST_CORE_SECONDS : row.a !== null || row.b !== null,
  );
}

type Setting = Pick<ComparedSetting, 'kind' | 'name'> & { value: string };

/** A knob that was turned has its first value and its last. */
function settingsOf({ knobs, actions, auto, command, directory, host, labels }: Job): Setting[] {
  return [
    ...knobs.map(({ name, value }): Setting => {
      const first = actions.find(({ knob }) => knob === name)?.from ?? value;
      return { kind: 'knob', name, value: first === value ? String(value) : `${first} → ${value}` };
    }),
    { kind: 'auto', name: 'Automatic tuning', value: auto ? 'on' : 'off' },
    { kind: 'command', name: 'Command', value: formatCommand(command) },
    { kind: 'directory', name: 'Directory', value: directory },
    { kind: 'host', name: 'Host', value: host },
    ...Object.entries(labels).map(([name, value]): Setting => ({ kind: 'label', name, value })),
  ];
}

/** Each key of either list, with the first that has it in each. */
function pairUp<Item>(a: Item[], b: Item[], keyOf: (item: Item) => string) {
  const either = new Map([...a, ...b].map((item) => [keyOf(item), item]));
  const find = (items: Item[], key: string) => items.find((item) => keyOf(item) === key);
  return [...either].map(([key, item]) => ({ item, inA: find(a, key), inB: find(b, key) }));
}

/** Those that changed come first. */
export function compareSettings(a: Job, b: Job): ComparedSetting[] {
  return pairUp(settingsOf(a), settingsOf(b), ({ kind, name }) => `${kind} ${name}`)
    .map(({ item: { kind, name }, inA, inB }) => {
      return { kind, name, a: inA?.value ?? null, b: inB?.value ?? null, isChanged: inA?.value !== inB?.value };
    })
    .sort((one, other) => Number(other.isChanged) - Number(one.isChanged));
}
