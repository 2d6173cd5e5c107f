// Builds dist/: the command in a few lazily loaded files, the built-in rules and the dashboard.
// `node scripts/build.js cli` or `web` builds one part.
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { build } from 'esbuild';

const { version, dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

async function buildCommand() {
  const { outputFiles } = await build({
    entryPoints: { scansion: 'apps/cli/src/main.ts' },
    outdir: 'dist',
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    write: false,
    external: Object.keys(dependencies),
    define: { SCANSION_VERSION: JSON.stringify(version) },
    // Under Node these resolve to builds that obey DEBUG, which a job may well have set for itself.
    alias: Object.fromEntries(
      ['socket.io-client', 'engine.io-client', 'socket.io-parser'].map((name) => [
        name,
        `./node_modules/${name}/build/esm/index.js`,
      ]),
    ),
    banner: { js: "import{createRequire as _require}from'node:module';const require=_require(import.meta.url);" },
  });
  mkdirSync('dist', { recursive: true });
  const built = new Set(outputFiles.map(({ path }) => basename(path)));
  for (const { path, contents } of outputFiles) {
    writeFileSync(path, contents, { mode: basename(path) === 'scansion.js' ? 0o755 : 0o644 });
  }
  for (const name of readdirSync('dist')) if (name.endsWith('.js') && !built.has(name)) rmSync(`dist/${name}`);
  rmSync('dist/rules', { recursive: true, force: true });
  cpSync('packages/analysis/rules', 'dist/rules', { recursive: true });
}

async function buildDashboard() {
  const vite = await import('vite');
  await vite.build({ root: 'apps/web', logLevel: 'warn' });
}

const [part] = process.argv.slice(2);
if (part !== 'web') await buildCommand();
if (part !== 'cli') await buildDashboard();
