import type { Inspection, RuleView } from '@scansion/protocol';
import type { Tone } from '../../../ui/Tag.tsx';
import { formatProposal } from '../vocabulary.ts';

interface Verdict {
  text: string;
  tone: Tone;
  detail: string | null;
}

function verdictOfView({ outcome, summary, proposal, parts, values }: RuleView): Verdict {
  if (outcome === 'fires') {
    const text = proposal
      ? `Would fire, and ask for ${formatProposal(proposal).replace(' = ', '\u00a0=\u00a0')}.`
      : 'Would fire, and ask for no change.';
    return { tone: 'info', text, detail: summary && `“${summary}”` };
  }
  if (outcome === 'quiet') {
    const failing = parts.filter(({ holds }) => holds === false);
    const detail =
      failing.length === 1 ? `${failing[0]?.text} is false.` : `${failing.length} parts of “when” are false.`;
    return { tone: 'plain', text: 'Would stay quiet.', detail: failing.length > 0 ? detail : null };
  }
  const missing = values.filter(({ kind, value }) => kind === 'variable' && value === null).map(({ name }) => name);
  return {
    tone: 'warning',
    text: 'Has no data, so would not fire.',
    detail: missing.length > 0 ? `The job lacks ${missing.join(', ')}.` : 'A result is not a finite number.',
  };
}

/** What the rule makes of one moment, in a sentence. */
export function verdictOf({ outOfScope, atSeconds, view }: Inspection): Verdict {
  if (outOfScope) return { tone: 'plain', text: 'Does not run on this job.', detail: outOfScope };
  if (atSeconds === null) return { tone: 'plain', text: 'The job has no sample for rules to read.', detail: null };
  if (!view) return { tone: 'warning', text: 'The rule cannot run yet.', detail: 'Its problems are under the editor.' };
  return verdictOfView(view);
}
