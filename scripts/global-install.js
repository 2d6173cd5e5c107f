// To build a package from a git URL, npm runs a second npm in a temporary clone. Under `npm install -g` that one
// inherits -g: it sets aside the folder that the first is filling, and links the clone there instead. The clone is
// then deleted, which would leave nothing installed.
import { cpSync, existsSync, lstatSync, readdirSync, realpathSync, renameSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';

/** Puts the folder back, if this is that case. Returns its path. */
export function restoreGlobalFolder() {
  const { _PACOTE_NO_PREPARE_: inClone, npm_config_global_prefix: prefix } = process.env;
  if (!inClone || !prefix) return undefined;
  const packages = join(prefix, 'lib/node_modules');
  const folder = join(packages, 'scansion');
  if (!existsSync(folder) || !lstatSync(folder).isSymbolicLink() || realpathSync(folder) !== process.cwd()) {
    return undefined;
  }
  const setAside = readdirSync(packages).find((name) => name.startsWith('.scansion-'));
  if (!setAside) return undefined;
  unlinkSync(folder);
  renameSync(join(packages, setAside), folder);
  return folder;
}

/**
 * The first npm lost whatever it unpacked while the folder was away. The clone has the same files.
 * @param {string} folder
 */
export function refillDependencies(folder) {
  const installed = join(folder, 'node_modules');
  for (const name of existsSync(installed) ? readdirSync(installed) : []) {
    const own = join('node_modules', name);
    if (existsSync(own)) cpSync(own, join(installed, name), { recursive: true, force: false });
  }
}
