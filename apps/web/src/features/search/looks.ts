import { hypothesisOf } from '@scansion/analysis/hypotheses';
import { focusLabel, isWork, type NodeState, type SearchNode, USEFUL_FINDING } from '@scansion/protocol';
import {
  type Icon,
  IconCheck,
  IconHistory,
  IconHourglass,
  IconLoader2,
  IconQuestionMark,
  IconX,
} from '@tabler/icons-react';
import type { Tone } from '../../ui/Tag.tsx';

export type Look = NodeState | 'earlier';

/** Each has a shape and a border of its own, so that colour is never the only signal. */
export const LOOKS: Record<Look, { label: string; icon: Icon }> = {
  true: { label: 'True', icon: IconCheck },
  false: { label: 'False', icon: IconX },
  testing: { label: 'Being tested', icon: IconLoader2 },
  deferred: { label: 'Deferred', icon: IconHourglass },
  unknown: { label: 'Unknown', icon: IconQuestionMark },
  earlier: { label: 'True earlier', icon: IconHistory },
};

export function lookOf({ current, state }: SearchNode): Look {
  return current ? state : 'earlier';
}

/** Computing is what a job is for, so finding it is no alarm. */
export function toneOf(node: SearchNode): Tone {
  if (lookOf(node) !== 'true') return 'plain';
  return node.hypothesis === USEFUL_FINDING ? 'good' : isWork(node.hypothesis) ? 'info' : 'warning';
}

const MACHINE_LEVELS = ['host', 'program', 'process', 'thread'];

const isUnnamedThreads = (focus: string) => focus.endsWith(']/threads');

/** A focus in a word. Until a finer metric has named the parts, one node stands for them all. */
export function nameOf(focus: string): string {
  if (focus === '/Machine') return 'all hosts';
  if (focus === '/Code') return 'its functions';
  if (focus === '/Sync') return 'its locks and files';
  return isUnnamedThreads(focus) ? 'its threads' : focusLabel(focus);
}

/** What kind of thing a focus is. Undefined where it stands for parts that have no names yet. */
export function kindOf(focus: string): string | undefined {
  const [, hierarchy, ...steps] = focus.split('/');
  if (steps.length === 0 || isUnnamedThreads(focus)) return undefined;
  if (hierarchy === 'Code') return 'function';
  if (hierarchy === 'Sync') return steps[0]?.startsWith('MPI_') ? 'call' : 'wait';
  if (hierarchy === 'Pattern')
    return /^rank-\d+$/.test(steps[0] ?? '') ? 'rank' : steps[0] === 'farm' ? 'pattern' : 'stage';
  return MACHINE_LEVELS[steps.length - 1 + Number(steps[1]?.includes('[') ?? false)];
}

/** What a node adds to its parent: the hypothesis at the top, and after that the focus. A long name keeps its pid in sight. */
export function captionOf(node: SearchNode, parent: SearchNode | undefined): { name: string; detail?: string } {
  const [kind, label] = [kindOf(node.focus), nameOf(node.focus)];
  if (node.hypothesis !== parent?.hypothesis)
    return { name: node.hypothesis, detail: hypothesisOf(node.hypothesis) ? undefined : label };
  const [, name, id] = (kind === 'process' || kind === 'thread' ? label.match(/^(.*)\[(\d+)\]$/) : null) ?? [];
  return name ? { name, detail: `${kind === 'process' ? 'pid' : 'tid'} ${id}` } : { name: label, detail: kind };
}
