import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compareFindings } from './findings.ts';

const finding = (focus, lostSeconds, id = 'cpu-starved') => ({
  id,
  focus,
  lostSeconds,
  severity: 'warning',
  summary: '',
});
const rows = (a, b) =>
  compareFindings({ findings: a }, { findings: b }).map(({ focus, change, a, b }) => [focus, change, a, b]);

test('findings of one id are paired by their program, on whatever host', () => {
  const a = [finding('/Machine/x/gzip[7]', 9), finding('/Machine/x/xz', 2), finding('/Machine/x/tar', 4)];
  const b = [finding('/Machine/y/xz[81]', 8), finding('/Machine/y/gzip', 9), finding('/Machine/y/sort', 1)];
  expect(rows(a, b)).toEqual([
    ['/Machine/y/sort', 'new', null, 1],
    ['/Machine/y/xz[81]', 'costlier', 2, 8],
    ['/Machine/x/tar', 'gone', 4, null],
    ['/Machine/y/gzip', 'same', 9, 9],
  ]);
});

test('a finding that the search narrowed further in one run is still the same', () => {
  expect(rows([finding('/Machine/x', 5)], [finding('/Code/crunch', 5)])).toEqual([['/Code/crunch', 'same', 5, 5]]);
});

test('every finding of each run is in exactly one row', () => {
  const focus = fc.constantFrom(
    '/Machine/x',
    '/Machine/y',
    '/Machine/x/a',
    '/Machine/y/a[3]',
    '/Code/f',
    '/Pattern/p',
    '/Sync/l',
  );
  const findings = fc.array(
    fc.tuple(focus, fc.nat(50), fc.constantFrom('one', 'other')).map((parts) => finding(...parts)),
  );
  const holds = fc.property(findings, findings, (a, b) => {
    const compared = compareFindings({ findings: a }, { findings: b });
    for (const [run, own] of Object.entries({ a, b })) {
      const shown = compared.flatMap((row) => (row[run] === null ? [] : `${row.id} ${row[run]}`));
      expect(shown.sort()).toEqual(own.map(({ id, lostSeconds }) => `${id} ${lostSeconds}`).sort());
    }
  });
  fc.assert(holds, { seed: 1 });
});
