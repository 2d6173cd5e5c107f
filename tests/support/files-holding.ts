import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';

/** The files under a folder whose bytes hold the text. One may go while they are read. */
export function filesHolding(folder, text) {
  const holds = (path) => {
    try {
      return readFileSync(path).includes(text);
    } catch (error) {
      if (error.code === 'ENOENT') return false;
      throw error;
    }
  };
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter(holds)
    .map((path) => relative(folder, path));
}
