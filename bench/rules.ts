// What many rules cost on many live jobs, and how long a replay takes.

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseRule } from '@scansion/analysis/rules';
import { formatSeconds, LIMITS, type Replay } from '@scansion/protocol';
import { type Recording, record } from './recording.ts';
import { coreShareOf, type Rig, withServer } from './rig.ts';
import { joinMany, playLive, SimulatedStarter } from './simulated-starter.ts';
import { mean, median } from './statistics.ts';

const [RULES, JOBS, HOUR] = [100, 200, 3600];
const SECONDS = { warm: 6, timed: 10 };
const [ROUNDS, REPLAYS] = [2, 5];
const BUILT_IN = 'packages/analysis/rules';
/** It has too few workers, so rules and models have something to say throughout. */
const FARM = 'yes 0.2 | head -130 | xargs -P 2 -n 1 sleep';

/** The built-in rules that run on samples, again and again under new ids, for any pattern, so that every rule runs on every job. */
function makeRules(mode: string): { name: string; text: string }[] {
  const texts = readdirSync(BUILT_IN)
    .map((name) => readFileSync(join(BUILT_IN, name), 'utf8'))
    .filter((text) => !parseRule(text, 'rule').fix);
  return Array.from({ length: RULES }, (_, index) => {
    const text = (texts[index % texts.length] ?? '').replace(/^pattern: .*\n/m, '');
    return { name: `${index}.yaml`, text: text.replace(/^id: .*/m, `id: copy-${index}\nmode: ${mode}`) };
  });
}

/** The share of a core that the whole server takes, with its sockets and its store. */
async function serverShare(rig: Rig, starters: SimulatedStarter[], mode: string): Promise<number> {
  const { saved } = await rig.post<{ saved?: string[] }>('/rules', { files: makeRules(mode) });
  if (saved?.length !== RULES) throw new Error('The rules were not saved.');
  await playLive(starters, SECONDS.warm);
  return (await coreShareOf(rig.serverPid, () => playLive(starters, SECONDS.timed))).share;
}

async function replaySeconds(rig: Rig, recording: Recording): Promise<number> {
  const starter = await SimulatedStarter.join(rig, recording, 'hour');
  for (let sent = 0; sent < HOUR; sent += LIMITS.framesPerBatch) await starter.send(LIMITS.framesPerBatch);
  await starter.end();
  const { text } = await rig.get<{ text: string }>('/rules/too-few-workers');
  const times: number[] = [];
  for (let round = 0; round < REPLAYS; round++) {
    const startedAt = performance.now();
    const { jobs } = await rig.post<Replay>('/drafts/replay', { text, job: 'hour' });
    times.push((performance.now() - startedAt) / 1000);
    if (jobs[0]?.draft.samples !== HOUR - 1) throw new Error('The replay left samples out.');
  }
  return median(times);
}

export function rules() {
  return withServer(async (rig) => {
    const recording = await record(rig, FARM);
    const series = Math.round(recording.seriesPerFrame);
    const hourSeconds = await replaySeconds(rig, recording);
    const starters = await joinMany(rig, recording, JOBS);
    const [off, on]: [number[], number[]] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      on.push(await serverShare(rig, starters, 'act'));
      off.push(await serverShare(rig, starters, 'off'));
    }
    for (const starter of starters) starter.close();
    const server = { share: mean(on), baselineShare: mean(off) };
    const share = server.share - server.baselineShare;
    const percent = (of: number) => `${(100 * of).toFixed(1)}%`;
    const lines = [
      `${RULES} rules on each of ${JOBS} live jobs of ${series} series take ${percent(share)} of a core:`,
      `  the whole server takes ${percent(server.share)}, and ${percent(server.baselineShare)} with those rules off`,
      `An hour-long job replays, draft and saved rule together, in ${formatSeconds(hourSeconds)}`,
    ];
    return { figures: { rules: RULES, jobs: JOBS, series, share, server, replaySeconds: hourSeconds }, lines };
  });
}
