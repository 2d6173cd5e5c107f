// Builds dist/: the command, the built-in rules and the dashboard. `node scripts/build.js cli` or `web` builds one part.
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { build } from 'esbuild';

const { version, dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

/** The large parts that `run` seldom needs get files of their own, and all files share the one Refusal class. */
const PARTS = [
  { out: 'server', in: 'apps/server/src/index.ts', importedAs: /^@scansion\/server$/ },
  { out: 'wire', in: 'packages/tdp/src/wire.ts', importedAs: /^\.\/wire\.ts$/ },
  { out: 'refusal', in: 'packages/protocol/src/refusal.ts', importedAs: /^\.\.?\/refusal\.ts$/ },
];

/** @type {import('esbuild').Plugin} */
const keepPartsApart = {
  name: 'parts',
  setup({ onResolve }) {
    for (const { out, importedAs } of PARTS) {
      onResolve({ filter: importedAs }, () => ({ path: `./${out}.js`, external: true }));
    }
  },
};

/** Turns dist/main.js into the function that the launcher calls, and saves the bytecode of all of it. */
function compileMain() {
  const source = `(function (require, __dirname) {${readFileSync('dist/main.js', 'utf8')}\n})`;
  writeFileSync('dist/main.js', source);
  setFlagsFromString('--no-lazy');
  const script = new Script(source);
  // V8 accepts bytecode only under the flags that it was saved with.
  setFlagsFromString('--lazy');
  writeFileSync(`dist/main.${process.version}-${process.arch}.cache`, script.createCachedData());
}

// CommonJS, because Node 20 takes a quarter longer to start a job from ES modules.
async function buildCommand() {
  for (const name of existsSync('dist') ? readdirSync('dist') : []) {
    if (name !== 'web') rmSync(`dist/${name}`, { recursive: true });
  }
  await build({
    entryPoints: [
      { out: 'scansion', in: 'apps/cli/src/launcher.ts' },
      { out: 'main', in: 'apps/cli/src/main.ts' },
      ...PARTS.map(({ importedAs, ...part }) => part),
    ],
    outdir: 'dist',
    bundle: true,
    format: 'cjs',
    platform: 'node',
    target: 'node20.19',
    supported: { 'dynamic-import': false },
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    external: Object.keys(dependencies),
    plugins: [keepPartsApart],
    define: { SCANSION_VERSION: JSON.stringify(version) },
    // Under Node these resolve to builds that obey DEBUG, which a job may well have set for itself.
    alias: Object.fromEntries(
      ['socket.io-client', 'engine.io-client', 'socket.io-parser'].map((name) => [
        name,
        `./node_modules/${name}/build/esm/index.js`,
      ]),
    ),
  });
  compileMain();
  writeFileSync('dist/package.json', '{ "type": "commonjs" }\n');
  cpSync('packages/analysis/rules', 'dist/rules', { recursive: true });
}

async function buildDashboard() {
  const vite = await import('vite');
  await vite.build({ root: 'apps/web', logLevel: 'warn' });
}

const [part] = process.argv.slice(2);
if (part !== 'web') await buildCommand();
if (part !== 'cli') await buildDashboard();
