// Every version of every rule. Rows are only added.
import type { RuleVersion } from '@scansion/protocol';
import type { Reader, Transaction } from './transaction.ts';

export type StoredVersion = RuleVersion & { id: string };

const COLUMNS = 'version, author, saved_at AS savedAt, note, text';
const MOST_SHOWN = 100;

/** Among the first `saves` rows, or among all. */
export function readLatestVersions(reader: Reader, saves = 2 ** 31 - 1): Promise<StoredVersion[]> {
  const isLatest = 'version = max(version) OVER (PARTITION BY id)';
  const first = '(FROM rule_versions ORDER BY rowid LIMIT ?)';
  return reader.read<StoredVersion>(`SELECT id, ${COLUMNS} FROM ${first} QUALIFY ${isLatest}`, [saves]);
}

export function readVersions(reader: Reader, id: string): Promise<RuleVersion[]> {
  const sql = `SELECT ${COLUMNS} FROM rule_versions WHERE id = ? ORDER BY version DESC LIMIT ${MOST_SHOWN}`;
  return reader.read<RuleVersion>(sql, [id]);
}

export async function readVersion(reader: Reader, id: string, version: number): Promise<RuleVersion | undefined> {
  const sql = `SELECT ${COLUMNS} FROM rule_versions WHERE id = ? AND version = ?`;
  return (await reader.read<RuleVersion>(sql, [id, version]))[0];
}

export function addVersions(transaction: Transaction, versions: StoredVersion[]): Promise<void> {
  const rows = versions.map(({ id, version, author, savedAt, note, text }) => [
    id,
    version,
    author,
    savedAt,
    note,
    text,
  ]);
  return transaction.append('rule_versions', rows);
}
