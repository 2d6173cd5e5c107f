// Only hashes of tokens are kept. The operator's own token is given at start-up and never stored.
import { randomBytes } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { type Identity, Refusal } from '@scansion/protocol';
import { hashToken, makeTicket, ticketExpiry } from '@scansion/protocol/ticket';
import type { Database } from '../store/database.ts';

const OPERATOR = 'operator';

export interface Holder extends Identity {
  hash: string;
}

type StoredToken = Holder & { createdAt: number };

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
    const sql = 'SELECT name, role, hash, created_at AS createdAt FROM tokens ORDER BY created_at';
    return new Tokens(database, operatorToken, await database.read<StoredToken>(sql));
  }

  /** Who holds this token, or the token behind this unexpired ticket. */
  find(secret: string | undefined): Holder | undefined {
    if (!secret) return undefined;
    const hash = hashToken(secret);
    const holder = hash === this.#operator.hash ? this.#operator : this.#byHash.get(hash);
    if (holder) return holder;
    const nowSeconds = Date.now() / 1000;
    return [this.#operator, ...this.#byHash.values()].find(
      (each) => (ticketExpiry(each.hash, secret) ?? 0) > nowSeconds,
    );
  }

  identify(secret: string | undefined): Holder {
    const holder = this.find(secret);
    if (holder) return holder;
    const cause = secret
      ? 'The token is wrong or was revoked, or the link has expired.'
      : 'This server needs a token, and none was sent.';
    throw new Refusal(
      'unauthorized',
      `${cause} Run "scansion open" for a new link, or set SCANSION_TOKEN to a token of this server.`,
    );
  }

  ticketFor(holder: Holder, lifeSeconds: number): string {
    return makeTicket(holder.hash, Date.now() / 1000 + lifeSeconds);
  }

  list(): (Identity & { createdAt: number })[] {
    return [...this.#byHash.values()].map(({ name, role, createdAt }) => ({ name, role, createdAt }));
  }

  async create({ name, role }: Identity): Promise<Identity & { token: string }> {
    if (/[\p{Cc}\p{Cs}]/u.test(name)) {
      throw new Refusal('bad-input', "A token's name cannot hold control characters. Use plain text.");
    }
    const token = `scn_${randomBytes(24).toString('base64url')}`;
    const stored = { name, role, hash: hashToken(token), createdAt: Date.now() };
    await this.#database.write(async (transaction) => {
      const taken = await transaction.read('SELECT 1 FROM tokens WHERE name = ?', [name]);
      if (name === OPERATOR || taken.length > 0) {
        throw new Refusal('conflict', `A token named "${name}" already exists. Choose another name.`);
      }
      await transaction.append('tokens', [[name, role, stored.hash, stored.createdAt]]);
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
    const stored = [...this.#byHash.values()].find((token) => token.name === name);
    if (!stored) throw new Refusal('not-found', `No token is named "${name}". "scansion token list" lists them.`);
    await this.#database.write((transaction) => transaction.run('DELETE FROM tokens WHERE hash = ?', [stored.hash]));
    this.#byHash.delete(stored.hash);
    this.emit('revoked', name);
  }
}
