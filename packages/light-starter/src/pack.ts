// Packs this installation, less the server, into the one file of the light starter.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { COMMAND_PATH, LIGHT_MARK, UNPACKER_PATH, VERSION } from '@scansion/client/installation';
import { Refusal } from '@scansion/protocol';

export interface Cargo {
  /** Changes with any file. */
  id: string;
  /** Such as `linux-x64`. */
  systems: string[];
  files: [name: string, bytes: number, gzipInBase64: string][];
}

type Entry = [name: string, content: Buffer];

const CARRIED =
  /^((scansion|main|wire|refusal|local-search|transfer|agent|benchmark|gpu-reader)\.js|main\..*\.cache|package\.json|(mpi-probe|node-agent|python)\/.*(?<!\.pyc))$/;
const KOFFI_CARRIED = /^(package\.json|LICENSE\.txt|index\.cjs|src\/koffi\/.*\.cjs)$/;
const LEFT_OUT = ['server.js', 'rule-commands.js'];
const NOT_HERE = 'This is the light starter, which lacks that command. Use a full installation of Scansion.';
const ARCHITECTURES = ['x64', 'arm64', 'ppc64', 'riscv64', 'loong64'];

function readTree(directory: string, wanted: RegExp, prefix = ''): Entry[] {
  return readdirSync(directory, { recursive: true, encoding: 'utf8' })
    .filter((name) => wanted.test(name) && statSync(join(directory, name)).isFile())
    .sort()
    .map((name) => [prefix + name, readFileSync(join(directory, name))]);
}

/** npm installs koffi's native part only for the machine that it runs on. */
function findNatives(koffiPath: string): { system: string; entries: Entry[] }[] {
  return ARCHITECTURES.flatMap((architecture) => {
    const name = `@koromix/koffi-linux-${architecture}`;
    try {
      const entries = readTree(
        dirname(createRequire(koffiPath).resolve(name)),
        /\.(js|json|node)$/,
        `node_modules/${name}/`,
      );
      return [{ system: `linux-${architecture}`, entries }];
    } catch {
      return [];
    }
  });
}

export function packLightStarter(): { text: string; systems: string[] } {
  const koffiPath = require.resolve('koffi');
  const natives = findNatives(koffiPath);
  if (natives.length === 0) {
    throw new Refusal('unavailable', "This installation has no native part for Linux. Run this on the cluster's side.");
  }
  const refusing = `throw new (require('./refusal.js').Refusal)('unavailable', ${JSON.stringify(NOT_HERE)});\n`;
  const entries: Entry[] = [
    ...readTree(dirname(COMMAND_PATH), CARRIED),
    ...LEFT_OUT.map((name): Entry => [name, Buffer.from(refusing)]),
    [LIGHT_MARK, Buffer.from(`${VERSION}\n`)],
    ...readTree(dirname(koffiPath), KOFFI_CARRIED, 'node_modules/koffi/'),
    ...natives.flatMap((native) => native.entries),
  ];
  const files: Cargo['files'] = entries.map(([name, bytes]) => [
    name,
    bytes.length,
    gzipSync(bytes).toString('base64'),
  ]);
  const id = createHash('sha256').update(JSON.stringify(files)).digest('hex').slice(0, 16);
  const cargo: Cargo = { id, systems: natives.map(({ system }) => system), files };
  const lines = [
    '#!/usr/bin/env node',
    `// The light starter of Scansion ${VERSION}. It takes the same arguments as the command "scansion".`,
    `const CARGO = ${JSON.stringify(cargo)};`,
    readFileSync(UNPACKER_PATH, 'utf8'),
  ];
  return { text: lines.join('\n'), systems: cargo.systems };
}
