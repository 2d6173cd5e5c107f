// Node 20 cannot run TypeScript, so the benchmarks are bundled first.
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';

const outfile = resolve('node_modules/.cache/bench.mjs');
// Some of the bundled libraries are CommonJS.
const banner = {
  js: "import { createRequire as makeRequire } from 'node:module'; const require = makeRequire(import.meta.url);",
};
await build({
  entryPoints: ['bench/main.ts'],
  outfile,
  banner,
  bundle: true,
  external: ['@duckdb/node-api', 'koffi'],
  platform: 'node',
  format: 'esm',
});
await import(pathToFileURL(outfile).href);
