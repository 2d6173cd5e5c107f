// Makes a starter see the /proc of a kernel that tells less than this one.
import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

const PRELOAD = `
const fs = require('node:fs');
const { hidden, hasOnePipeWait } = SETTINGS;
const { openSync, readSync } = fs;
const paths = new Map();
fs.openSync = (path, ...rest) => {
  const isHidden = /^\\/proc\\//.test(path) && hidden.includes(path.slice(path.lastIndexOf('/') + 1));
  const fd = openSync(isHidden ? '/proc/absent' : path, ...rest);
  paths.set(fd, String(path));
  return fd;
};
fs.readSync = (fd, buffer, ...rest) => {
  const count = readSync(fd, buffer, ...rest);
  const isPipeWait = paths.get(fd)?.endsWith('/wchan') && buffer.toString('utf8', 0, count).includes('pipe');
  return hasOnePipeWait && isPipeWait ? buffer.write('pipe_wait') : count;
};
require('node:module').syncBuiltinESMExports();
`;

/** The environment of a job whose kernel lacks the `hidden` files. It writes a file in `directory`. */
export function sparseKernel(directory: string, settings: { hidden: string[]; hasOnePipeWait?: boolean }) {
  const path = join(directory, `${randomUUID()}.cjs`);
  writeFileSync(path, PRELOAD.replace('SETTINGS', JSON.stringify(settings)));
  return { NODE_OPTIONS: `--require ${path}` };
}
