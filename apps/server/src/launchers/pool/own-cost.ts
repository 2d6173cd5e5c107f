// Keeps an agent beside the server from taking the server's work on a stream of short jobs for its owner's.
import { readBootId } from '@scansion/procfs';
import type { Ledger } from '../../jobs/ledger.ts';
import type { Hosts } from './hosts.ts';

/** Of a longer span, only this much is put down to the job that has just moved. */
const MOST_SPAN_MS = 1000;

function readClocks() {
  const { user, system } = process.cpuUsage();
  return { cpuSeconds: (user + system) / 1e6, atMs: performance.now() };
}

export function reportOwnCost(ledger: Ledger, hosts: Hosts): void {
  const bootId = readBootId();
  let before = readClocks();
  ledger.on('changed', ({ id, moved, ended }) => {
    if (!moved || !(ended ?? ledger.active(id))?.pool) return;
    const now = readClocks();
    const share = Math.min(1, MOST_SPAN_MS / (now.atMs - before.atMs));
    hosts.addOverhead({ bootId, cpuSeconds: (now.cpuSeconds - before.cpuSeconds) * share });
    before = now;
  });
}
