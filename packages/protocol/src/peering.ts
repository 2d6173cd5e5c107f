// What travels between a job's home and the peer that runs it. The home dials, and names each job by its own id, the key.
import type { Reply } from './refusal.ts';
import type { Command, DomainOffer } from './schemas/index.ts';

export interface HomeToPeer {
  /** It is safe to repeat, since a key is run once. Any refusal but `unavailable` means that the job was not taken. */
  submit(job: unknown, answer: (reply: Reply<{ offer: DomainOffer }>) => void): void;
  /** Asks for news of a job. Refused as `not-found` if the peer does not have it. */
  follow(key: unknown, answer: (reply: Reply) => void): void;
  command(order: { key: string; starter: string; command: Command }, answer: (reply: Reply) => void): void;
  /** The home has the job's whole record, and its files. */
  release(key: unknown, answer: (reply: Reply) => void): void;
}

export interface PeerToHome {
  /** Sent on connecting, and then when it has changed enough to matter. */
  offer(offer: unknown): void;
  /** Answered once it is committed. */
  news(news: unknown, answer: (reply: Reply<{ isCancelled: boolean }>) => void): void;
}
