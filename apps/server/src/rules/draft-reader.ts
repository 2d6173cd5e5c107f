// Nothing else runs while a rule's text is read, and a contrived one takes half a second. So a text is read once,
// however many pages ask about it, and viewers get a small share of the server's time.
import { checkRule, parseRule, type Rule } from '@scansion/analysis/rules';
import { formatBytes, type Identity, LIMITS, Refusal, type RuleCheck } from '@scansion/protocol';
import { Allowance } from '../limits/allowance.ts';

const SOURCE = 'The draft';
const KEPT_TEXTS = 50;

interface Reading {
  check?: RuleCheck;
  rule?: Rule;
}

export class DraftReader {
  readonly #isSaved: (text: string) => boolean;
  readonly #readings = new Map<string, Reading>();
  readonly #viewersSeconds = new Allowance(LIMITS.viewerDraftShare);

  constructor(isSaved: (text: string) => boolean) {
    this.#isSaved = isSaved;
  }

  check(text: string, asker: Identity): RuleCheck {
    const reading = this.#readingOf(text, asker);
    reading.check ??= this.metered(asker, () => checkRule(text));
    return reading.check;
  }

  /** Throws a Refusal for its first mistake. */
  parse(text: string, asker: Identity): Rule {
    const reading = this.#readingOf(text, asker);
    reading.rule ??= this.metered(asker, () => parseRule(text, SOURCE));
    return reading.rule;
  }

  metered<Result>({ role }: Identity, work: () => Result): Result {
    if (role === 'operator') return work();
    if (!this.#viewersSeconds.take(0)) {
      const share = `${100 * LIMITS.viewerDraftShare}%`;
      throw new Refusal('too-many', `Viewers' drafts have had their ${share} of the server's time. Try again shortly.`);
    }
    const before = process.cpuUsage();
    try {
      return work();
    } finally {
      const { user, system } = process.cpuUsage(before);
      this.#viewersSeconds.charge((user + system) / 1e6);
    }
  }

  #readingOf(text: string, { role }: Identity): Reading {
    if (role !== 'operator' && Buffer.byteLength(text) > LIMITS.viewerDraftBytes && !this.#isSaved(text)) {
      const most = formatBytes(LIMITS.viewerDraftBytes);
      throw new Refusal('too-large', `A viewer's draft is at most ${most}. Shorten it, or sign in as an operator.`);
    }
    const reading = this.#readings.get(text) ?? {};
    // The map keeps its keys in the order of their last use.
    this.#readings.delete(text);
    this.#readings.set(text, reading);
    const [oldest = ''] = this.#readings.keys();
    if (this.#readings.size > KEPT_TEXTS) this.#readings.delete(oldest);
    return reading;
  }
}
