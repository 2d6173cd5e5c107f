// Makes a checkout ready to run: installs what is missing, then builds. It may use nothing but Node.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { refillDependencies, restoreGlobalFolder } from './global-install.js';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const globalFolder = restoreGlobalFolder();
const STAMP = 'node_modules/.scansion-lock';
const wanted = createHash('sha256').update(readFileSync('package-lock.json')).digest('hex');

// As `prepare` this runs inside an install, which has done the work unless it left out the build tools.
// `npm install -g` from a git URL does, and its settings reach us through the environment.
const justInstalled = ['ci', 'install'].includes(process.env.npm_command ?? '') && existsSync('node_modules/esbuild');
const current = existsSync(STAMP) && readFileSync(STAMP, 'utf8') === wanted;
if (!justInstalled && !current) {
  const settings = ['--global=false', '--location=project', '--prefix=.', '--dry-run=false', '--include=dev'];
  execFileSync('npm', ['ci', ...settings, '--ignore-scripts', '--no-audit', '--no-fund'], { stdio: ['ignore', 2, 2] });
}
writeFileSync(STAMP, wanted);
if (globalFolder) refillDependencies(globalFolder);
execFileSync(process.execPath, ['scripts/build.js'], { stdio: ['ignore', 2, 2] });
