// What differs between two runs, whether or not their times can be compared.
import {
  type ComparedFigure,
  type ComparedFinding,
  type ComparedSetting,
  type Finding,
  formatCommand,
  type Job,
  patternFocus,
  type Unit,
} from '@scansion/protocol';
import { type ComparedRun, secondsOf } from './run.ts';

type Reading = (run: ComparedRun) => number | null | undefined;

const FIGURES: [ComparedFigure['group'], ComparedFigure['name'], Unit, Reading][] = [
  ['Time', 'Elapsed', 'seconds', secondsOf],
  ['Time', 'Predicted', 'seconds', ({ needs }) => needs.predicted?.seconds?.expected],
  ['Time', 'CPU time', 'seconds', ({ job }) => job.totals.cpuSeconds],
  ['Cores', 'Requested', 'cores', ({ needs }) => needs.requested.cores],
  ['Cores', 'Predicted', 'cores', ({ needs }) => needs.predicted?.cores?.expected],
  ['Cores', 'Used', 'cores', ({ needs }) => needs.used?.cores],
  ['Memory', 'Requested', 'bytes', ({ needs }) => needs.requested.memoryBytes],
  ['Memory', 'Predicted', 'bytes', ({ needs }) => needs.predicted?.memoryBytes?.expected],
  ['Memory', 'Used', 'bytes', ({ needs }) => needs.used?.peakMemoryBytes],
  ['Input', 'Files named', 'bytes', ({ inputs }) => inputs?.bytes || null],
  ['Work', 'Read', 'bytes', ({ work }) => work.readBytes],
  ['Work', 'Tasks seen', 'count', ({ work }) => work.tasks],
];
/** A finding's cost has changed if it moves by more than both. */
const COST_GAP = { share: 0.2, seconds: 1 };
const CHANGES: ComparedFinding['change'][] = ['new', 'costlier', 'gone', 'cheaper', 'same'];

export function compareFigures(a: ComparedRun, b: ComparedRun): ComparedFigure[] {
  const rows = FIGURES.map(([group, name, unit, read]) => ({
    group,
    name,
    unit,
    a: read(a) ?? null,
    b: read(b) ?? null,
  }));
  return rows.filter((row) => row.a !== null || row.b !== null);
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

/** A stage or a rank is the same in another run. A host or a pid is not, nor how far the search got to narrow it. */
function subjectOf({ id, focus }: Finding): string {
  return focus.startsWith(patternFocus('')) ? id + focus : id;
}

function changeOf(inA: Finding | undefined, inB: Finding | undefined): ComparedFinding['change'] {
  if (!inA || !inB) return inA ? 'gone' : 'new';
  const moreSeconds = inB.lostSeconds - inA.lostSeconds;
  const isSmall = Math.abs(moreSeconds) <= Math.max(COST_GAP.seconds, COST_GAP.share * inA.lostSeconds);
  if (isSmall || inB.severity === 'info') return 'same';
  return moreSeconds > 0 ? 'costlier' : 'cheaper';
}

/** What got worse comes first. */
export function compareFindings(a: Job, b: Job): ComparedFinding[] {
  const costliestFirst = ({ findings }: Job) => findings.toSorted((one, other) => other.lostSeconds - one.lostSeconds);
  return pairUp(costliestFirst(a), costliestFirst(b), subjectOf)
    .map(({ item, inA, inB }) => {
      const { id, focus, severity, summary } = inB ?? inA ?? item;
      const costs = { a: inA?.lostSeconds ?? null, b: inB?.lostSeconds ?? null };
      return { id, focus, severity, summary, change: changeOf(inA, inB), ...costs };
    })
    .sort((one, other) => CHANGES.indexOf(one.change) - CHANGES.indexOf(other.change));
}
