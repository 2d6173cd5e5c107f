// Statements on one connection.
import { blobValue, type DuckDBConnection } from '@duckdb/node-api';
import { messageOf } from '@scansion/protocol';

/** Numbers in the schema are INTEGER or DOUBLE, so none comes back as a bigint. */
export type Cell = string | number | Uint8Array | null;

const toValue = (cell: Cell) => (cell instanceof Uint8Array ? blobValue(cell) : cell);

export interface Reader {
  read<Row>(sql: string, parameters?: Cell[]): Promise<Row[]>;
}

export class Transaction implements Reader {
  readonly #connection: DuckDBConnection;

  constructor(connection: DuckDBConnection) {
    this.#connection = connection;
  }

  async read<Row>(sql: string, parameters?: Cell[]): Promise<Row[]> {
    return (await this.#connection.runAndReadAll(sql, parameters?.map(toValue))).getRowObjectsJS() as Row[];
  }

  async run(sql: string, parameters?: Cell[]): Promise<void> {
    await this.#connection.run(sql, parameters?.map(toValue));
  }

  async append(table: string, rows: Cell[][]): Promise<void> {
    if (rows.length === 0) return;
    const appender = await this.#connection.createAppender(table);
    try {
      for (const row of rows) {
        for (const cell of row) {
          if (cell === null) appender.appendNull();
          else if (typeof cell === 'string') appender.appendVarchar(cell);
          else if (typeof cell === 'number') appender.appendDouble(cell);
          else appender.appendBlob(cell);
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

/** For the places where DuckDB takes no parameter. */
export const quoted = (text: string) => `'${text.replaceAll("'", "''")}'`;

/** DuckDB's messages go on for lines after the cause. */
export const causeOf = (error: unknown) => messageOf(error).split('\n', 1)[0] ?? '';
