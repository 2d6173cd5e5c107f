// Builds dist/: the command, the light starter, the built-in rules and their schema, the SDK, the Python client and the dashboard.
// `node scripts/build.js cli` leaves out the dashboard; `web` or `skeletons` builds only that part.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';

const { version, dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

/** The large parts that `run` seldom needs get files of their own, and all files share the one Refusal class. */
const PARTS = [
  { out: 'server', in: 'apps/server/src/index.ts', importedAs: /^@scansion\/server$/ },
  { out: 'agent', in: 'packages/agent/src/index.ts', importedAs: /^@scansion\/agent$/ },
  { out: 'rule-commands', in: 'apps/cli/src/commands/rules.ts', importedAs: /^\.\/commands\/rules\.ts$/ },
  {
    out: 'local-search',
    in: 'packages/analysis/src/search/local-search.ts',
    importedAs: /^@scansion\/analysis\/local-search$/,
  },
  { out: 'transfer', in: 'packages/transfer/src/index.ts', importedAs: /^@scansion\/transfer$/ },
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

/** The dashboard's components, for the server to draw reports with. Their styles and typeface go in as one text. */
async function buildReport() {
  const { outputFiles } = await build({
    entryPoints: { report: 'apps/web/src/report/render.tsx' },
    outdir: 'dist',
    bundle: true,
    write: false,
    format: 'cjs',
    platform: 'node',
    target: ['node20.19', 'chrome100', 'firefox100', 'safari15'],
    mainFields: ['module', 'main'],
    minifyWhitespace: true,
    minifySyntax: true,
    loader: { '.woff2': 'dataurl', '.svg': 'dataurl' },
    define: { 'process.env.NODE_ENV': '"production"' },
  });
  const [code, styles] = ['.js', '.css'].map((end) => outputFiles.find(({ path }) => path.endsWith(end))?.text);
  writeFileSync('dist/report.js', `const REPORT_STYLES = ${JSON.stringify(styles)};\n${code}`);
}

// CommonJS, because Node 20 takes a quarter longer to start a job from ES modules.
async function buildCommand() {
  for (const name of existsSync('dist') ? readdirSync('dist') : []) {
    if (name !== 'web' && name !== 'skeletons') rmSync(`dist/${name}`, { recursive: true });
  }
  await build({
    entryPoints: [
      { out: 'scansion', in: 'apps/cli/src/launcher.ts' },
      { out: 'main', in: 'apps/cli/src/main.ts' },
      { out: 'benchmark', in: 'packages/agent/src/benchmarks/runner.ts' },
      { out: 'gpu-reader', in: 'packages/gpu/src/reader.ts' },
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
  // An old Node must get as far as saying that it is too old.
  const entryPoints = ['packages/light-starter/src/unpack.ts'];
  await build({ entryPoints, outdir: 'dist', bundle: true, platform: 'node', target: 'node12' });
  compileMain();
  await buildReport();
  writeFileSync('dist/package.json', '{ "type": "commonjs" }\n');
  cpSync('packages/analysis/rules', 'dist/rules', { recursive: true });
  writeFileSync('dist/rule.schema.json', execFileSync(process.execPath, ['dist/scansion.js', 'rules', 'schema']));
  cpSync('packages/mpi-probe/src', 'dist/mpi-probe', { recursive: true });
  cpSync('packages/starter/node-agent', 'dist/node-agent', { recursive: true });
  cpSync('packages/python/scansion', 'dist/python/scansion', {
    recursive: true,
    filter: (path) => !path.endsWith('__pycache__'),
  });
  if (process.platform !== 'linux') return;
  execFileSync(process.execPath, ['dist/scansion.js', 'starter', '-o', 'dist/scansion-starter.cjs']);
}

// One CommonJS file serves `import` too, so a program that uses both still has one TaskError and one TDP link.
async function buildSkeletons() {
  const outdir = 'dist/skeletons';
  rmSync(outdir, { recursive: true, force: true });
  await build({
    entryPoints: { index: 'packages/skeletons/src/index.ts', worker: 'packages/skeletons/src/threads/worker.js' },
    outdir,
    bundle: true,
    format: 'cjs',
    platform: 'node',
    target: 'node20.19',
    define: { 'import.meta.url': 'bundleUrl' },
    banner: { js: `'use strict';\nconst bundleUrl = require('node:url').pathToFileURL(__filename);` },
  });
  writeFileSync(`${outdir}/package.json`, '{ "type": "commonjs" }\n');
  const tsc = ['node_modules/typescript/bin/tsc', '-p', 'packages/skeletons/tsconfig.types.json'];
  execFileSync(process.execPath, tsc, { stdio: 'inherit' });
  // The public types refer to nothing in the folders.
  for (const entry of readdirSync(outdir, { withFileTypes: true })) {
    if (entry.isDirectory()) rmSync(`${outdir}/${entry.name}`, { recursive: true });
  }
}

async function buildDashboard() {
  const vite = await import('vite');
  await vite.build({ root: 'apps/web', logLevel: 'warn' });
  for (const name of readdirSync('dist/web/assets').filter((file) => /\.(js|css)$/.test(file))) {
    writeFileSync(`dist/web/assets/${name}.gz`, gzipSync(readFileSync(`dist/web/assets/${name}`)));
  }
}

const [part] = process.argv.slice(2);
if (!part || part === 'cli') await buildCommand();
if (part !== 'web') await buildSkeletons();
if (!part || part === 'web') await buildDashboard();
