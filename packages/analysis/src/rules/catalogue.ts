import type { Unit } from '@scansion/protocol';
import type { ValueType } from './variables.ts';

export interface VariableInfo {
  type: ValueType;
  unit?: Unit;
  meaning: string;
}

/** The names that one kind of expression may read. */
export interface Catalogue {
  /** Who reads them, as the subject of a refusal. */
  users: string;
  /** By full name, such as `host.cores`. */
  variables: Record<string, VariableInfo>;
  /** Groups in which any name is a variable, written as `labels.gpu` or `labels["a-b"]`. */
  openGroups?: Record<string, VariableInfo>;
  constants?: Record<string, number>;
  /** Whether a name in an open group is too like a known one to be meant. */
  isTypo?(name: string): boolean;
  /** The refusal for a name that is none of these. */
  explainUnknown(name: string, known: string[]): string;
}

export function own<Entry>(table: Record<string, Entry> | undefined, name: string): Entry | undefined {
  return table && Object.hasOwn(table, name) ? table[name] : undefined;
}

export function lookUp({ variables, openGroups, isTypo }: Catalogue, name: string): VariableInfo | undefined {
  const dot = name.indexOf('.');
  return own(variables, name) ?? (dot > 0 && !isTypo?.(name) ? own(openGroups, name.slice(0, dot)) : undefined);
}
