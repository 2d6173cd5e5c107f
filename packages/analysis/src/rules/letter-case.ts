// A rule's keys and fixed words mean the same in any letter case. Names that programs and people chose keep theirs.
import { isMap, isScalar, isSeq } from 'yaml';
import { keysAt } from './schema.ts';

const WORD_KEYS = ['id', 'mode', 'cooldown', 'pattern', 'finding', 'explains', 'severity', 'for', 'expect'];
const MAPPING_KEYS = ['minimise', 'action', 'fix', 'tests'];

const itemsOf = (node: unknown): unknown[] => (isSeq(node) ? node.items : [node]);

/** Changes the syntax tree, which keeps each word's place. */
export function foldCase(node: unknown, path: string[] = []): void {
  for (const { key, value } of isMap(node) ? node.items : []) {
    const name = isScalar(key) && String(key.value).toLowerCase();
    if (!name || !keysAt(path).includes(name)) continue;
    key.value = name;
    for (const item of itemsOf(value)) {
      if (MAPPING_KEYS.includes(name)) foldCase(item, [name]);
      if (WORD_KEYS.includes(name) && isScalar(item) && typeof item.value === 'string') {
        item.value = item.value.toLowerCase();
      }
    }
  }
}
