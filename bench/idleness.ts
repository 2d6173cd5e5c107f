// Replays a trace of CPU loads through the agent's tracker, a row for each tick, and scores what the server would hear.
import { IdlenessTracker } from '@scansion/pool/idleness';
import { Refusal } from '@scansion/protocol';
import { readRows } from './needs-traces.ts';

const OTHER_LOADS = { poolCpu: 0, memory: 0, memoryAvailableBytes: 0, disk: 0, networkBytesPerSecond: 0 };
const PERCENT = /^\+?((?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?) ?%?$/i;
const FORM = 'Give a line of host names, then a line of loads in percent for each sample, such as 12.5.';

/** Each host's loads, in percent. */
function readLoads(path: string): number[][] {
  const [header, ...rows] = readRows(path);
  const hosts = header?.record.slice(0, header.record.findLastIndex(Boolean) + 1) ?? [];
  if (rows.length < 2) throw new Refusal('bad-input', `${path} has fewer than two samples. ${FORM}`);
  // Hosts may be numbered, as a data frame's columns are.
  if (hosts.every((name) => PERCENT.test(name)) && hosts.some((name, at) => Number(name) !== Number(hosts[0]) + at)) {
    throw new Refusal('bad-input', `${path} begins with numbers, not names. ${FORM}`);
  }
  const loads = hosts.map((): number[] => []);
  for (const { record, info } of rows) {
    const refusal = (cause: string) => new Refusal('bad-input', `${path}, line ${info.lines}: ${cause} ${FORM}`);
    if (record.length < hosts.length || record.slice(hosts.length).some(Boolean)) {
      throw refusal(`it has ${record.length} fields, and the first line has ${hosts.length}.`);
    }
    for (const [column, host] of hosts.entries()) {
      const text = record[column] ?? '';
      const percent = Number(PERCENT.exec(text)?.[1]);
      if (!host) throw refusal(`column ${column + 1} has no name.`);
      if (!(percent <= 100)) throw refusal(`${host.slice(0, 40)} has "${text.slice(0, 40)}", no load from 0 to 100.`);
      loads[column]?.push(percent);
    }
  }
  return loads;
}

/** Both errors are against each host's next sample, in points. */
function score(hosts: number[][]) {
  let [samples, sent, pairs, error, rawError] = [0, 0, 0, 0, 0];
  for (const loads of hosts) {
    const tracker = new IdlenessTracker();
    let heard = 0;
    for (const [tick, percent] of loads.entries()) {
      tracker.add({ ...OTHER_LOADS, seconds: 1, cpu: percent / 100 });
      samples++;
      if (tracker.isReportDue) {
        heard = 100 * tracker.takeReport().load.cpu;
        sent++;
      }
      const next = loads[tick + 1];
      if (next === undefined) continue;
      pairs++;
      error += Math.abs(heard - next);
      rawError += Math.abs(percent - next);
    }
  }
  return { sentShare: sent / samples, error: error / pairs, rawError: rawError / pairs };
}

export async function idleness([path, ...rest]: string[]) {
  if (!path || rest.length > 0) throw new Refusal('bad-input', 'Name one trace: npm run bench -- idleness FILE.csv');
  const hosts = readLoads(path);
  const figures = score(hosts);
  const lines = [
    `${hosts.length} hosts, with ${hosts[0]?.length} samples each:`,
    `  the agent sends ${(100 * figures.sentShare).toFixed(1)}% of them, and is ${figures.error.toFixed(2)} points off the next`,
    `  sending every raw sample is ${figures.rawError.toFixed(2)} points off`,
  ];
  return { figures, lines };
}
