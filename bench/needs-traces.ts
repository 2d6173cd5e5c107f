// Reads a trace of finished runs, from CSV.
import { readFileSync, statSync } from 'node:fs';
import { formatBytes, messageOf, Refusal } from '@scansion/protocol';
import { parse } from 'csv-parse/sync';

const MOST_BYTES = 64 * 2 ** 20;
const REQUIRED = ['name', 'peak_bytes', 'seconds'];
const NUMBER = /^\+?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

export interface TracedRun {
  name: string;
  inputBytes: number | null;
  peakBytes: number;
  seconds: number;
  requestedBytes: number | null;
}

type Row = { record: string[]; info: { lines: number } };

export function readRows(path: string): Row[] {
  try {
    if (statSync(path).size > MOST_BYTES) throw new Error(`it is over ${formatBytes(MOST_BYTES)}`);
    const skipping = { skip_empty_lines: true, skip_records_with_empty_values: true, relax_column_count: true };
    const options = { ...skipping, bom: true, trim: true, info: true, record_delimiter: ['\r\n', '\n', '\r'] };
    const bytes = readFileSync(path);
    const delimiter = bytes.toString('latin1', 0, 1000).match(/[,;\t]/)?.[0] ?? ',';
    return parse(bytes, { ...options, delimiter }) as unknown as Row[];
  } catch (error) {
    throw new Refusal('bad-input', `Cannot read ${path}: ${messageOf(error)}.`);
  }
}

export function readTrace(path: string): TracedRun[] {
  const [header, ...rows] = readRows(path);
  const columns = header?.record.map((column) => column.toLowerCase()) ?? [];
  const missing = REQUIRED.find((column) => !columns.includes(column));
  if (missing) {
    const wanted = 'Its first line must name the columns: name,input_bytes,peak_bytes,seconds,requested_bytes';
    throw new Refusal('bad-input', `${path} has no column "${missing}". ${wanted}`);
  }
  return rows.map(({ record, info }) => {
    const refusal = (cause: string) => new Refusal('bad-input', `${path}, line ${info.lines}: ${cause}`);
    if (record.slice(columns.length).some(Boolean)) {
      throw refusal(`it has ${record.length} fields for ${columns.length} columns. Quote a name that holds a comma.`);
    }
    const read = (column: string) => {
      const text = record[columns.indexOf(column)] ?? '';
      if (text === '' && !REQUIRED.includes(column)) return 0;
      if (NUMBER.test(text) && Number(text) < 2 ** 64) return Number(text);
      throw refusal(`${column} is "${text.slice(0, 40)}". Write a plain number that is not negative, such as 1500.`);
    };
    const name = record[columns.indexOf('name')];
    if (!name) throw refusal('the name is empty. Give every run one.');
    return {
      name,
      inputBytes: read('input_bytes') || null,
      peakBytes: read('peak_bytes'),
      seconds: read('seconds'),
      requestedBytes: read('requested_bytes') || null,
    };
  });
}
