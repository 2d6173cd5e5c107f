import fc from 'fast-check';
import { expect, test } from 'vitest';
import { NO_USAGE, UnseenUsage } from './usage.ts';

const cpu = (cpuSeconds) => ({ ...NO_USAGE, cpuSeconds });

test('seen and unseen time add up to what children used, even when a parent tells a sweep late', () => {
  const children = fc.array(fc.record({ seen: fc.nat(50), unseen: fc.nat(50), late: fc.boolean() }));
  const holds = (bySweep) => {
    const ledger = new UnseenUsage();
    let [found, owed] = [0, 0];
    for (const { seen, unseen, late } of [...bySweep, { seen: 0, unseen: 0, late: false }]) {
      found += ledger.settle(cpu(owed + (late ? 0 : seen + unseen)), cpu(seen)).cpuSeconds;
      owed = late ? seen + unseen : 0;
    }
    expect(found).toBe(bySweep.reduce((sum, { unseen }) => sum + unseen, 0));
  };
  fc.assert(fc.property(children, holds), { seed: 1 });
});

test('a child that nobody collected does not hide later work', () => {
  const ledger = new UnseenUsage();
  ledger.settle(cpu(0), cpu(100));
  ledger.settle(cpu(0), cpu(0));
  expect(ledger.settle(cpu(5), cpu(0)).cpuSeconds).toBe(5);
});
