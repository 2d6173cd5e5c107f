import { failure, Refusal, type Reply } from '@scansion/protocol';
import { toRefusal } from '../faults.ts';

const MOST_UNANSWERED = 16;

/** Makes one connection's listeners: each answers with its handler's result, or with its refusal. */
export function makeAnswering(mostUnanswered = MOST_UNANSWERED) {
  let unanswered = 0;
  return <Result>(handle: (input: unknown) => Promise<Result>) =>
    async (input: unknown, answer: (reply: Reply<Result>) => void) => {
      if (typeof answer !== 'function') return;
      try {
        if (++unanswered > mostUnanswered) {
          throw new Refusal('unavailable', 'Too many messages are unanswered. Wait for each answer before the next.');
        }
        answer({ ok: true, ...(await handle(input)) });
      } catch (error) {
        answer(failure(toRefusal(error)));
      } finally {
        unanswered--;
      }
    };
}
