// npm run bench -- faults [KILLS] [SEED]
// Kills the server at random moments under load. It throws if anything acknowledged is lost or doubled.
import { deepStrictEqual, ok } from 'node:assert';
import { writeFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { formatSeconds, type Job, type JobPage } from '@scansion/protocol';
import { Burden } from './faults-load.ts';
import { exportedRows, type Rig, SCANSION, withRig } from './rig.ts';
import { median, seeded } from './statistics.ts';

const MOST_LIFE_MS = 300;

/** A real job's samples follow each other with no gap and no overlap, whatever the server missed. */
async function checkRealJob(rig: Rig): Promise<number> {
  const job = await rig.get<Job>('/jobs/real');
  deepStrictEqual(job.state, 'succeeded');
  const rows = (await exportedRows(rig, job.id)).filter(({ metric }) => metric === 'sample.seconds');
  ok(rows.length > 0, 'The real job has no samples');
  for (const [at, { seconds, value }] of rows.entries()) {
    const gapSeconds = Number(seconds) - Number(value) - Number(rows[at - 1]?.seconds ?? 0);
    ok(at === 0 || Math.abs(gapSeconds) < 0.3, `The real job's samples are ${gapSeconds} s apart at ${seconds} s`);
  }
  return rows.length;
}

export function killRepeatedly(kills: number, seed: number) {
  return withRig(async (rig) => {
    const random = seeded(seed);
    const [burden, gate, startSeconds] = [new Burden(), rig.path('gate'), [] as number[]];
    await rig.serve();
    const script = 'until [ -e "$0" ] || [ ! -d "$1" ]; do sleep 0.2; done';
    const real = rig.run([...SCANSION, 'run', '--quiet', '--name', 'real', '--', 'sh', '-c', script, gate, rig.home]);
    try {
      // Until then, `run` would start a server of its own.
      while ((await rig.get<JobPage>('/jobs')).total === 0) await Promise.race([delay(50), real]);
      for (let kill = 0; kill < kills; kill++) {
        const { begun, ended } = burden.bearOn(rig);
        await Promise.race([begun, ended]);
        await delay(random() * MOST_LIFE_MS);
        await rig.stop('SIGKILL');
        await ended;
        const startMs = performance.now();
        await rig.serveAgain();
        startSeconds.push((performance.now() - startMs) / 1000);
      }
      writeFileSync(gate, '');
      await real;
      // A command delivers a spool that its starter left.
      await rig.run([...SCANSION, 'jobs']);
      return {
        kills,
        ...(await burden.check(rig)),
        realSamples: await checkRealJob(rig),
        startSeconds: median(startSeconds),
      };
    } finally {
      writeFileSync(gate, '');
      await real.catch(() => {});
      await rig.stop();
    }
  });
}

export async function faults([kills = '200', seed = '1']: string[]) {
  if (![kills, seed].every((text) => /^[1-9]\d{0,3}$/.test(text)))
    throw new Error('Give KILLS and SEED from 1 to 9999.');
  const figures = await killRepeatedly(Number(kills), Number(seed));
  const { frames, actions, rules, jobs, realSamples, startSeconds } = figures;
  const lines = [
    `After ${kills} kills, nothing that was acknowledged is lost or doubled:`,
    `  ${frames} frames, ${actions} actions, ${rules} rules and ${jobs} submitted jobs`,
    `  a real job's ${realSamples} seconds, with no gap`,
    `  the server was back after ${formatSeconds(startSeconds)} at the median`,
  ];
  return { figures, lines };
}
