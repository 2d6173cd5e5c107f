// One connection writes and another reads, so a long chart query never delays a commit and sees only committed rows.
// A third copies rows out to files, which can take minutes.
import type { DuckDBConnection, DuckDBInstance } from '@duckdb/node-api';
import { Refusal } from '@scansion/protocol';

/** Numbers in the schema are INTEGER or DOUBLE, so none comes back as a bigint. */
export type Cell = string | number | null;

export interface Reader {
  read<Row>(sql: string, parameters?: Cell[]): Promise<Row[]>;
}

export class Transaction implements Reader {
  readonly #connection: DuckDBConnection;

  constructor(connection: DuckDBConnection) {
    this.#connection = connection;
  }

  async read<Row>(sql: string, parameters?: Cell[]): Promise<Row[]> {
    return (await this.#connection.runAndReadAll(sql, parameters)).getRowObjects() as Row[];
  }

  async run(sql: string, parameters?: Cell[]): Promise<void> {
    await this.#connection.run(sql, parameters);
  }

  async append(table: string, rows: Cell[][]): Promise<void> {
    if (rows.length === 0) return;
    const appender = await this.#connection.createAppender(table);
    try {
      for (const row of rows) {
        for (const cell of row) {
          if (cell === null) appender.appendNull();
          else if (typeof cell === 'string') appender.appendVarchar(cell);
          else appender.appendDouble(cell);
        }
        appender.endRow();
      }
      appender.flushSync();
    } finally {
      // After a failure, closing would try to write the rows again.
      appender.clear();
      appender.closeSync();
    }
  }

  /** Changes many rows in one statement. Each row holds the values of `keys`, then those of `columns`. */
  async update(table: string, keys: string[], columns: string[], rows: Cell[][]): Promise<void> {
    if (rows.length === 0) return;
    await this.run(
      `UPDATE ${table} SET ${columns.map((column) => `${column} = given.${column}`).join(', ')}
       FROM (VALUES ${rows.map((row) => `(${marks(row)})`).join(', ')}) AS given(${[...keys, ...columns].join(', ')})
       WHERE ${keys.map((key) => `${table}.${key} = given.${key}`).join(' AND ')}`,
      rows.flat(),
    );
  }
}

/** Text as the store gives it back: UTF-8 has no lone surrogates. */
export function asStored(text: string): string {
  return text.replace(/\p{Cs}/gu, '\uFFFD');
}

/** A placeholder for each value. */
export function marks(values: Cell[]): string {
  return values.map(() => '?').join(', ');
}

/** A connection runs one statement at a time. */
class Lane {
  readonly #connection: DuckDBConnection;
  #tail: Promise<unknown> = Promise.resolve();
  #closed = false;

  constructor(connection: DuckDBConnection) {
    this.#connection = connection;
  }

  take<Result>(work: (transaction: Transaction) => Promise<Result>): Promise<Result> {
    if (this.#closed) return Promise.reject(new Refusal('unavailable', 'The server is stopping. Try again later.'));
    const result = this.#tail.then(() => work(new Transaction(this.#connection)));
    this.#tail = result.catch(() => {});
    return result;
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#tail;
    this.#connection.closeSync();
  }
}

export class Database implements Reader {
  readonly #writer: Lane;
  readonly #reader: Lane;
  readonly #copier: Lane;
  readonly #release: () => void;

  private constructor(
    writer: DuckDBConnection,
    reader: DuckDBConnection,
    copier: DuckDBConnection,
    release: () => void,
  ) {
    this.#writer = new Lane(writer);
    this.#reader = new Lane(reader);
    this.#copier = new Lane(copier);
    this.#release = release;
  }

  static async connect(instance: DuckDBInstance, onClosed = () => {}): Promise<Database> {
    return new Database(await instance.connect(), await instance.connect(), await instance.connect(), () => {
      instance.closeSync();
      onClosed();
    });
  }

  read<Row>(sql: string, parameters?: Cell[]): Promise<Row[]> {
    return this.#reader.take((reader) => reader.read<Row>(sql, parameters));
  }

  /** For the short reads that a write waits on, which must not queue behind charts. */
  readonly urgent: Reader = {
    read: <Row>(sql: string, parameters?: Cell[]) => this.#writer.take((reader) => reader.read<Row>(sql, parameters)),
  };

  /** One at a time, beside reads and writes. It runs to its end: DuckDB can hang for good if a COPY is interrupted. */
  copy(work: (connection: Transaction) => Promise<void>): Promise<void> {
    return this.#copier.take(work);
  }

  /** Resolves once all of the work is on disk. If it rejects, none of it is. */
  write<Result>(work: (transaction: Transaction) => Promise<Result>): Promise<Result> {
    return this.#writer.take(async (transaction) => {
      await transaction.run('BEGIN');
      try {
        const result = await work(transaction);
        await transaction.run('COMMIT');
        return result;
      } catch (error) {
        // A COMMIT that fails has already rolled back.
        await transaction.run('ROLLBACK').catch(() => {});
        throw error;
      }
    });
  }

  async close(): Promise<void> {
    await Promise.all([this.#writer.close(), this.#reader.close(), this.#copier.close()]);
    this.#release();
  }
}
