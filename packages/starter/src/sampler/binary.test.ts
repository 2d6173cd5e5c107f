import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../../../tests/support/vitest.ts';
import { Binary } from './binary.ts';
import { closeElfFiles } from './elf.ts';

test('a damaged binary gives no names, and never an error', (context) => {
  const [path, whole] = [join(scratchFolder(context), 'program'), readFileSync('/bin/sh')];
  const place = fc.oneof(
    fc.nat(1000),
    fc.nat(whole.length - 1),
    fc.nat(2000).map((back) => whole.length - 1 - back),
  );
  const property = fc.property(fc.array(fc.tuple(place, fc.nat(255)), { minLength: 50, maxLength: 400 }), (damage) => {
    const bytes = Buffer.from(whole);
    for (const [at, value] of damage) bytes[at] = value;
    writeFileSync(path, bytes);
    const binary = new Binary(path, path);
    for (let offset = 0; offset < whole.length; offset += 4099) {
      const { address } = binary.frameAt(offset);
      expect(['string', 'undefined']).toContain(typeof binary.symbolAt(address));
      binary.instructionBefore(address);
    }
    closeElfFiles();
  });
  fc.assert(property, { seed: 14, numRuns: 60 });
});
