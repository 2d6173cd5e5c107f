// From the true nodes of a round to its findings: each is placed as deep as one part explains most of the whole.
import { focusLabel, format, type Hypothesis, programOf } from '@scansion/protocol';
import type { Claim } from '../findings.ts';
import { TESTS } from './hypotheses.ts';
import { describeValues, type Node } from './nodes.ts';
import { SAMPLES_TO_CONCLUDE } from './round.ts';
import { SENTENCES } from './sentences.ts';
import type { SampleWindow } from './window.ts';

const MOST_OF_IT = 0.7;
const MOST_OF_A_WAIT = 0.5;

export function concludeFrom(nodes: readonly Node[], window: SampleWindow): Claim[] {
  const held = nodes.filter(({ state }) => state === 'true');
  if (held.length === 0) return [];
  const below = (parent: Node, prefix: string) =>
    held.filter((node) => node.parent === parent.key && node.focus.startsWith(prefix));
  const deepest = (node: Node): Node => {
    const [part] = below(node, '/Machine/');
    return part && (part.share ?? 0) >= MOST_OF_IT ? deepest(part) : node;
  };
  const job = window.mean(window.root);

  const claimsOf = (top: Node, program: Node): Claim[] => {
    const id = top.hypothesis as Hypothesis;
    const [process] = below(program, '/Machine/');
    // A stripped program has only its own name to give.
    const hot = below(program, '/Code/').find(({ focus }) => focusLabel(focus) !== focusLabel(program.focus));
    const objects = [top, program, process ?? program].flatMap((parent) => below(parent, '/Sync/'));
    const object = objects.find(({ share, parent }) => parent === top.key || (share ?? 0) >= MOST_OF_A_WAIT);
    const at = hot ?? object;
    const where = at && { name: focusLabel(at.focus), share: at.share ?? 0 };
    const name = program === top ? undefined : focusLabel(programOf(program.focus));
    const who = !name ? 'The job' : name.startsWith('(') ? `The job's ${name.slice(1, -1)} work` : name;
    const node = object?.parent === top.key ? object : deepest(program);
    const claim: Claim = {
      id,
      focus: node.focus,
      severity: id === 'cpu-bound' ? 'info' : 'warning',
      summary: SENTENCES[id]({ who, job, own: window.mean(program.focus), where }),
      evidence: describeValues({ ...top.values, ...program.values }),
      proposal: null,
      cost: TESTS[id].costOf(job) * (program === top ? 1 : (program.share ?? 0)),
      // It held through the samples that showed it.
      sinceSeconds: Math.max(0, program.sinceSeconds - SAMPLES_TO_CONCLUDE),
      explains: id === 'memory-pressure' ? ['io-blocking'] : [],
    };
    if (!hot || !where) return [claim];
    const summary = `${where.name} takes ${format(where.share, 'share')} of the CPU time of ${name}.`;
    return [claim, { ...claim, focus: hot.focus, summary, cost: claim.cost * where.share }];
  };

  return held
    .filter(({ parent }) => parent === null)
    .flatMap((top) => {
      const programs = below(top, '/Machine/');
      return (programs.length > 0 ? programs : [top]).flatMap((program) => claimsOf(top, program));
    });
}
