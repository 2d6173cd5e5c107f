// From the true nodes of a round to its findings: each is placed as deep as one part explains most of the whole.

import {
  focusLabel,
  format,
  type MetricValues,
  namesFile,
  namesPlace,
  programOf,
  USEFUL_FINDING,
} from '@scansion/protocol';
import type { Claim } from '../findings.ts';
import { besideGpus } from '../hypotheses/figures.ts';
import type { Facts, Hypothesis } from '../hypotheses/hypothesis.ts';
import { hypothesisOf } from '../hypotheses/index.ts';
import { describeValues, type Node } from './nodes.ts';
import { SAMPLES_TO_CONCLUDE } from './round.ts';
import { extendSpan, factsOf, mayGoOn, type Span } from './span.ts';
import type { SampleWindow } from './window.ts';

const MOST_OF_IT = 0.7;
const MOST_OF_A_WAIT = 0.5;
const PLACES = /^\/(Code|Sync)\//;

const valueFor = <Value>(given: Value | ((job: MetricValues) => Value), job: MetricValues) =>
  given instanceof Function ? given(job) : given;

function sentenceOf(hypothesis: Hypothesis, facts: Facts): string {
  const { program: name } = facts;
  const who = !name ? 'The job' : name.startsWith('(') ? `The job's ${name.slice(1, -1)} work` : name;
  return hypothesis.describe(hypothesis.diagnose(facts), who);
}

/** The sentence as if no file or line stood out. Undefined if none does. */
function withoutFile(hypothesis: Hypothesis, facts: Facts): string | undefined {
  const { name = '' } = facts.where ?? {};
  const hasFile = hypothesis.finer.includes('waits')
    ? namesFile(name)
    : hypothesis.finer.includes('profile') && namesPlace(name);
  return hasFile || (name && hypothesis.placedBy) ? sentenceOf(hypothesis, { ...facts, where: undefined }) : undefined;
}

/** `before` has the span of each recent claim. */
export function concludeFrom(
  nodes: readonly Node[],
  window: SampleWindow,
  atSeconds: number,
  before: Record<string, Span>,
  stalledWaits: Facts['stalledWaits'],
): { claims: Claim[]; spans: Record<string, Span> } {
  const recent = Object.entries(before).filter(([, span]) => mayGoOn(span, atSeconds - SAMPLES_TO_CONCLUDE));
  const spans = Object.fromEntries(recent);
  const held = nodes.filter(({ state }) => state === 'true');
  if (held.length === 0) return { claims: [], spans };
  const below = (parent: Node, prefix: string) =>
    held.filter((node) => node.parent === parent.key && node.focus.startsWith(prefix));
  const deepest = (node: Node): Node => {
    const [part] = below(node, '/Machine/');
    return part && (part.share ?? 0) >= MOST_OF_IT ? deepest(part) : node;
  };
  const job = window.mean(window.root);

  const claimsOf = (hypothesis: Hypothesis, top: Node, program: Node): Claim[] => {
    const { id, placedBy, unseenSeconds } = hypothesis;
    const [severity, explains] = [valueFor(hypothesis.severity, job), valueFor(hypothesis.explains ?? [], job)];
    const [process] = below(program, '/Machine/');
    // A stripped program has only its own name to give.
    const hot = below(program, '/Code/').find(({ focus }) => focusLabel(focus) !== focusLabel(program.focus));
    const objects = [top, program, process ?? program].flatMap((parent) => below(parent, '/Sync/'));
    const object = objects.find(({ share, parent }) => parent === top.key || (share ?? 0) >= MOST_OF_A_WAIT);
    const placed = placedBy && window.greatest(placedBy);
    const at = placed ?? hot ?? object;
    // A thread's focus ends with its id.
    const where = at && {
      name: focusLabel(at === placed ? at.focus.replace(/\[\d+\]$/, '') : at.focus),
      share: at.share ?? 0,
    };
    const name = program === top ? undefined : focusLabel(programOf(program.focus));
    const node = placed ?? (object?.parent === top.key ? object : deepest(program));
    const isPlaced = (each: Node) => each.hypothesis === id && each.share !== null && PLACES.test(each.focus);
    const metrics = hypothesis.readsOnlyEvidence ? hypothesis.evidence : undefined;
    const extend = (key: string, since: Node) => {
      // It held through the samples that showed it.
      const heldSeconds = unseenSeconds && window.of(window.root).at(-1)?.[unseenSeconds];
      const sinceSeconds = Math.max(
        0,
        Math.min(since.sinceSeconds - SAMPLES_TO_CONCLUDE, atSeconds - (heldSeconds ?? 0)),
      );
      const present = { window, atSeconds, sinceSeconds, focus: program.focus, metrics };
      const span = extendSpan(before[key], { ...present, where: where ?? (nodes.some(isPlaced) ? null : undefined) });
      spans[key] = span;
      return {
        sinceSeconds: span.fromSeconds,
        facts: { ...factsOf(span), seconds: atSeconds - span.fromSeconds, stalledWaits },
      };
    };
    const { sinceSeconds, facts } = extend(id + (placed ? programOf(placed.focus) : program.focus), program);
    const latest = { program: name, ...facts, job, own: window.mean(program.focus), where };
    const ofSpan = hypothesis.isOfWholeRun ? latest : { program: name, ...facts };
    // A card is the whole job's, whichever of its programs feeds it.
    const measured = hypothesis.isOfGpu ? ofSpan.job : { ...ofSpan.job, ...ofSpan.own };
    const evidence = hypothesis.evidence.flatMap((metric) => (metric in measured ? [[metric, measured[metric]]] : []));
    const claim: Claim = {
      id,
      focus: node.focus,
      severity,
      kind: hypothesis.diagnose(ofSpan).kind,
      place: ofSpan.where?.name,
      summary: sentenceOf(hypothesis, ofSpan),
      latestSummary: sentenceOf(hypothesis, latest),
      redactedSummary: withoutFile(hypothesis, ofSpan),
      redactedLatestSummary: withoutFile(hypothesis, latest),
      evidence: describeValues(Object.fromEntries(evidence)),
      proposal: null,
      cost: besideGpus(hypothesis, job, hypothesis.costOf(job)) * (program === top ? 1 : (program.share ?? 0)),
      sinceSeconds,
      explains,
    };
    if (!hot || !where || id !== USEFUL_FINDING) return [claim];
    const ofHot = extend(id + program.focus + hot.focus, hot);
    const say = (share: number) => `${where.name} takes ${format(share, 'share')} of the CPU time of ${name}.`;
    const words = { summary: say((ofHot.facts.where ?? where).share), latestSummary: say(where.share) };
    const cost = claim.cost * where.share;
    const { redactedSummary: _, ...shared } = claim;
    return [claim, { ...shared, ...words, focus: hot.focus, cost, sinceSeconds: ofHot.sinceSeconds }];
  };

  const claims = held
    .filter(({ parent }) => parent === null)
    .flatMap((top) => {
      const [hypothesis, programs] = [hypothesisOf(top.hypothesis), below(top, '/Machine/')];
      if (!hypothesis) return [];
      return (programs.length > 0 ? programs : [top]).flatMap((program) => claimsOf(hypothesis, top, program));
    });
  return { claims, spans };
}
