// Only hashes of tokens are kept. The operator's own token is given at start-up and never stored.

import { randomBytes } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { type Identity, type OfferTerms, Refusal, type ViewerLink } from '@scansion/protocol';
import { hashToken, makeTicket, ticketExpiry } from '@scansion/protocol/ticket';
import type { Database } from '../store/database.ts';
import { readNamed } from '../store/named-rows.ts';

const OPERATOR = 'operator';
/** A viewer link ends only when it is revoked. */
const VIEWER_LINK_SECONDS = 100 * 365 * 24 * 60 * 60;

export interface Holder extends Identity {
  hash: string;
  /** A peer's. */
  offer?: OfferTerms | undefined;
}

type StoredToken = Holder & { createdAt: number };

/** A ticket with a scope is signed with another key, and so is good for nothing else. */
const keyOf = ({ hash }: Holder, scope?: string) => (scope === undefined ? hash : `${hash} ${scope}`);

export function identityOf({ name, role, hidesCommands }: Identity): Identity {
  return { name, role, ...(hidesCommands && { hidesCommands }) };
}

function linkOf({ name, hash, createdAt, hidesCommands }: StoredToken): ViewerLink {
  const token = makeTicket(hash, createdAt / 1000 + VIEWER_LINK_SECONDS);
  // `link` outlives the trade of the ticket, so that the page can tell an operator why they are not its viewer.
  const path = `/wall?link&token=${token}`;
  return { name, hidesCommands: hidesCommands ?? false, createdAt, path };
}

export class Tokens extends EventEmitter<{ revoked: [name: string] }> {
  readonly #database: Database;
  readonly #operator: Holder;
  readonly #byHash: Map<string, StoredToken>;

  private constructor(database: Database, operatorToken: string, stored: StoredToken[]) {
    super();
    this.#database = database;
    this.#operator = { name: OPERATOR, role: 'operator', hash: hashToken(operatorToken) };
    this.#byHash = new Map(stored.map((token) => [token.hash, token]));
  }

  static async load(database: Database, operatorToken: string): Promise<Tokens> {
    const rows = await database.read<StoredToken & { hides: number }>(
      'SELECT name, role, hash, created_at AS createdAt, hides_commands AS hides FROM tokens ORDER BY created_at',
    );
    const offers = await readNamed<OfferTerms>(database, 'offers');
    const stored = rows.map(
      ({ hides, ...token }): StoredToken => ({
        ...token,
        offer: offers.get(token.name),
        ...(hides && { hidesCommands: true }),
      }),
    );
    return new Tokens(database, operatorToken, stored);
  }

  /** Who holds this token, or the token behind this unexpired ticket. With a `scope`, only its tickets count. */
  find(secret: string | undefined, scope?: string): Holder | undefined {
    if (!secret) return undefined;
    const hash = hashToken(secret);
    const holder = hash === this.#operator.hash ? this.#operator : this.#byHash.get(hash);
    if (holder && scope === undefined) return holder;
    const nowSeconds = Date.now() / 1000;
    return [this.#operator, ...this.#byHash.values()].find(
      (each) => (ticketExpiry(keyOf(each, scope), secret) ?? 0) > nowSeconds,
    );
  }

  identify(secret: string | undefined, scope?: string): Holder {
    const holder = this.find(secret, scope);
    if (holder) return holder;
    const cause = secret
      ? 'The token is wrong or was revoked, or the link has expired.'
      : 'This server needs a token, and none was sent.';
    throw new Refusal(
      'unauthorized',
      `${cause} Run "scansion open" for a new link, or set SCANSION_TOKEN to a token of this server.`,
    );
  }

  ticketFor(holder: Holder, lifeSeconds: number, scope?: string): string {
    return makeTicket(keyOf(holder, scope), Date.now() / 1000 + lifeSeconds);
  }

  /** For the starters that the server launches itself. The token is made at need, and nobody ever sees it. */
  async runnerTicket(name: string, lifeSeconds: number): Promise<string> {
    if (!this.#named(name)) {
      await this.create({ name, role: 'runner' }).catch((error) => this.#named(name) ?? Promise.reject(error));
    }
    const holder = this.#named(name);
    if (holder?.role === 'runner') return this.ticketFor(holder, lifeSeconds);
    throw new Refusal(
      'conflict',
      `The server needs the name "${name}" for a runner token. Revoke the one that has it.`,
    );
  }

  list(): Omit<StoredToken, 'hash'>[] {
    return [...this.#byHash.values()].map((token) => ({
      ...identityOf(token),
      createdAt: token.createdAt,
      offer: token.offer,
    }));
  }

  /** Each viewer token has one. */
  links(): ViewerLink[] {
    return [...this.#byHash.values()].filter(({ role }) => role === 'viewer').map(linkOf);
  }

  link(name: string): ViewerLink {
    const link = this.links().find((each) => each.name === name);
    if (link) return link;
    throw new Refusal('not-found', `No viewer link is named "${name.slice(0, 200)}". "scansion link list" lists them.`);
  }

  async create(identity: Omit<Holder, 'hash'>): Promise<Identity & { token: string }> {
    const { name, role, hidesCommands, offer } = identity;
    if (/[\p{Cc}\p{Cs}]/u.test(name)) {
      throw new Refusal('bad-input', "A token's name cannot hold control characters. Use plain text.");
    }
    const token = `scn_${randomBytes(24).toString('base64url')}`;
    const stored = { ...identity, hash: hashToken(token), createdAt: Date.now() };
    await this.#database.write(async (transaction) => {
      const taken = await transaction.read('SELECT 1 FROM tokens WHERE name = ?', [name]);
      if (name === OPERATOR || taken.length > 0) {
        throw new Refusal('conflict', `A token or link named "${name}" already exists. Choose another name.`);
      }
      await transaction.append('tokens', [[name, role, stored.hash, stored.createdAt, hidesCommands ? 1 : 0]]);
      await transaction.append('offers', offer ? [[name, JSON.stringify(offer)]] : []);
    });
    this.#byHash.set(stored.hash, stored);
    return { name, role, token };
  }

  async revoke(name: string): Promise<void> {
    if (name === OPERATOR) {
      throw new Refusal(
        'conflict',
        "The server's own token cannot be revoked. To replace it, stop the server and delete the file named token in its home.",
      );
    }
    const stored = this.#named(name);
    if (!stored) throw new Refusal('not-found', `No token is named "${name}". "scansion token list" lists them.`);
    await this.#database.write(async (transaction) => {
      await transaction.run('DELETE FROM tokens WHERE hash = ?', [stored.hash]);
      await transaction.run('DELETE FROM offers WHERE name = ?', [name]);
    });
    this.#byHash.delete(stored.hash);
    this.emit('revoked', name);
  }

  #named(name: string): StoredToken | undefined {
    return [...this.#byHash.values()].find((token) => token.name === name);
  }
}
