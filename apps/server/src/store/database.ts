// One connection writes and another reads, so a long chart query never delays a commit and sees only committed rows.
// A third copies rows out to files, which can take minutes.
import type { DuckDBConnection, DuckDBInstance } from '@duckdb/node-api';
import { messageOf, Refusal } from '@scansion/protocol';
import { STORE } from './engine.ts';
import { type Cell, causeOf, type Reader, Transaction } from './transaction.ts';

/** After a checkpoint has failed, as on a full disk, DuckDB answers nothing more until it is opened again. */
const INVALIDATED = /^FATAL|has been invalidated/;
/** The checkpoint that follows a commit can fail by itself. */
const DURABLE = /COMMIT succeeded and is durable/;
const DAMAGED = /corrupt database|checksum/i;

/** In the order that they are taken together. */
const LANES = ['copier', 'writer', 'reader'] as const;
type Lane = (typeof LANES)[number];
type Work<Result> = (connection: Transaction) => Promise<Result>;
type Opened = { instance: DuckDBInstance } & Record<Lane, DuckDBConnection>;

export class Database implements Reader {
  readonly file: string;
  readonly #create: () => Promise<DuckDBInstance>;
  readonly #onClosed: () => void;
  /** A connection runs one statement at a time. */
  readonly #tails = new Map<Lane, Promise<unknown>>();
  #opened: Promise<Opened> | undefined;
  #isReopening = false;
  #isClosed = false;

  /** The file is opened on first use. */
  constructor(file: string, create: () => Promise<DuckDBInstance>, onClosed = () => {}) {
    this.file = file;
    this.#create = create;
    this.#onClosed = onClosed;
  }

  read<Row>(sql: string, parameters?: Cell[]): Promise<Row[]> {
    return this.#use('reader', (reader) => reader.read<Row>(sql, parameters));
  }

  /** For the short reads that a write waits on, which must not queue behind charts. */
  readonly urgent: Reader = {
    read: <Row>(sql: string, parameters?: Cell[]) => this.#use('writer', (reader) => reader.read<Row>(sql, parameters)),
  };

  /** One at a time, beside reads and writes. It runs to its end: DuckDB can hang for good if a COPY is interrupted. */
  copy(work: Work<void>): Promise<void> {
    return this.#use('copier', work);
  }

  /** Resolves once all of the work is on disk. If it rejects, none of it is. */
  write<Result>(work: Work<Result>): Promise<Result> {
    return this.#use('writer', async (transaction) => {
      await transaction.run('BEGIN');
      try {
        const result = await work(transaction);
        await transaction.run('COMMIT').catch((error) => {
          if (!DURABLE.test(messageOf(error))) throw error;
          this.#notice(error);
        });
        return result;
      } catch (error) {
        // A COMMIT that fails has already rolled back.
        await transaction.run('ROLLBACK').catch(() => {});
        throw error;
      }
    });
  }

  /** Writes wait while `prepare` runs. Then the file is closed for `swap`, and opened again. */
  replaceFile(prepare: Work<void>, swap: () => Promise<void>): Promise<void> {
    return this.copy(async (connection) => {
      await this.#take(['writer'], async () => {
        await prepare(connection);
        await this.#take(['reader'], async () => {
          await this.#shut();
          await swap();
          await this.#open();
        });
      });
    });
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#take(LANES, () => this.#shut());
    this.#onClosed();
  }

  #use<Result>(lane: Lane, work: Work<Result>): Promise<Result> {
    if (this.#isClosed) return Promise.reject(new Refusal('unavailable', 'The server is stopping. Try again later.'));
    return this.#take([lane], async () => {
      try {
        return await work(new Transaction((await this.#open())[lane]));
      } catch (error) {
        throw this.#notice(error);
      }
    });
  }

  #notice(error: unknown): unknown {
    const cause = error instanceof Refusal ? '' : causeOf(error);
    if (DAMAGED.test(cause)) return damaged(this.file, cause);
    if (INVALIDATED.test(cause) && !this.#isReopening) {
      this.#isReopening = true;
      void this.#take(LANES, () => this.#shut()).finally(() => {
        this.#isReopening = false;
      });
    }
    return error;
  }

  #take<Result>([lane, ...more]: readonly Lane[], work: () => Promise<Result>): Promise<Result> {
    if (!lane) return work();
    const result = Promise.resolve(this.#tails.get(lane)).then(() => this.#take(more, work));
    this.#tails.set(
      lane,
      result.catch(() => {}),
    );
    return result;
  }

  #open(): Promise<Opened> {
    this.#opened ??= this.#create().then(
      async (instance) => {
        const connect = async () => {
          const connection = await instance.connect();
          await connection.run(`USE ${STORE}`);
          return connection;
        };
        return { instance, copier: await connect(), writer: await connect(), reader: await connect() };
      },
      (error) => {
        this.#opened = undefined;
        throw error;
      },
    );
    return this.#opened;
  }

  async #shut(): Promise<void> {
    const opened = await this.#opened?.catch(() => undefined);
    this.#opened = undefined;
    for (const lane of LANES) opened?.[lane].closeSync();
    opened?.instance.closeSync();
  }
}

export function damaged(file: string, cause: string): Refusal {
  return new Refusal(
    'unavailable',
    `${file} is damaged or is not a Scansion store (${cause}). ` +
      'Restore it from a backup, or move it and its .wal file away to start with an empty one.',
  );
}
