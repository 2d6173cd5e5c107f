// The servers that this one may send jobs to. Their tokens are in a private file, and so in no backup.
import { EventEmitter } from 'node:events';
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { isIPv4 } from 'node:net';
import { join } from 'node:path';
import { attempt } from '@scansion/procfs';
import { LIMITS, messageOf, type NewPeer, Refusal } from '@scansion/protocol';
import { PeerLink } from './peer-link.ts';

function demandPrivate(text: string): void {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username) {
    throw new Refusal('bad-input', "Give the peer's address, such as https://head.example.org:7717.");
  }
  const { protocol, hostname } = url;
  const isLoopback =
    hostname === 'localhost' || hostname === '[::1]' || (isIPv4(hostname) && hostname.startsWith('127.'));
  if (protocol === 'https:' || isLoopback) return;
  const fix = 'Its owner gives serve a certificate with --tls-cert and --tls-key.';
  throw new Refusal(
    'bad-input',
    `A peer beyond loopback must be https, or its token would cross the network in the clear. ${fix}`,
  );
}

export class Peers extends EventEmitter<{ connected: [PeerLink]; changed: []; lost: [PeerLink] }> {
  readonly #path: string;
  readonly #links = new Map<string, PeerLink>();
  readonly #hear: ConstructorParameters<typeof PeerLink>[1];

  constructor(home: string, hear: ConstructorParameters<typeof PeerLink>[1]) {
    super();
    this.#path = join(home, 'peers.json');
    this.#hear = hear;
  }

  start(): void {
    const stored = attempt((): NewPeer[] => JSON.parse(readFileSync(this.#path, 'utf8'))) ?? [];
    for (const peer of stored) this.#adopt(new PeerLink(peer, this.#hear));
  }

  close(): void {
    for (const link of this.all) link.close();
  }

  get all(): PeerLink[] {
    return [...this.#links.values()];
  }

  get(name: string | null | undefined): PeerLink | undefined {
    return this.#links.get(name ?? '');
  }

  /** It is added only if it answers, and takes the token. One of the same name is replaced. */
  async add(peer: NewPeer): Promise<void> {
    demandPrivate(peer.url);
    const twin = this.all.find((link) => link.peer.name !== peer.name && link.peer.token === peer.token);
    if (twin) throw new Refusal('conflict', `That token is in use for the peer ${twin.peer.name}. Remove that first.`);
    if (this.#links.size >= LIMITS.peers)
      throw new Refusal('too-large', `A server has at most ${LIMITS.peers} peers. Remove one first.`);
    const trial = new PeerLink(peer, () => Promise.reject(new Refusal('unavailable', 'Not yet.')));
    try {
      await trial.connect();
    } catch (error) {
      const fix =
        error instanceof Refusal
          ? 'Its owner makes one with: scansion token create NAME --role peer'
          : 'Check the address, which has http:// for a peer on loopback with no certificate. For a certificate that this machine does not trust, give it with --ca.';
      const cause =
        error instanceof Refusal ? 'does not take the token as a peer’s' : `cannot be reached (${messageOf(error)})`;
      throw new Refusal('bad-input', `${peer.url} ${cause}. ${fix}`);
    } finally {
      trial.close();
    }
    this.#save([...this.all.map((link) => link.peer).filter(({ name }) => name !== peer.name), peer]);
    this.get(peer.name)?.close();
    const link = new PeerLink(peer, this.#hear);
    await new Promise((resolve) =>
      this.#adopt(link.once('connected', () => resolve(0)).once('lost', () => resolve(0))),
    );
  }

  remove(link: PeerLink): void {
    this.#save(this.all.filter((other) => other !== link).map(({ peer }) => peer));
    link.close();
    this.#links.delete(link.peer.name);
    this.emit('changed');
  }

  #adopt(link: PeerLink): void {
    this.#links.set(link.peer.name, link);
    link.on('offered', () => this.emit('changed')).on('connected', () => this.emit('connected', link));
    link.on('lost', () => {
      this.emit('lost', link);
      this.emit('changed');
    });
    void link.keepConnected();
  }

  #save(peers: NewPeer[]): void {
    writeFileSync(`${this.#path}.new`, JSON.stringify(peers), { mode: 0o600, flush: true });
    renameSync(`${this.#path}.new`, this.#path);
  }
}
