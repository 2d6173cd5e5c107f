// The frames that a real starter sends for a real job, to be played again by many simulated ones.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { type Frame, type Hello, STARTERS_NAMESPACE, type Status } from '@scansion/protocol';
import { Server } from 'socket.io';
import { type Rig, SCANSION } from './rig.ts';

export interface Recording {
  hello: Hello;
  /** As it stood when the steady part began. */
  status: Partial<Status>;
  /** The job's steady part, a second each. */
  frames: Frame[];
  seriesPerFrame: number;
}

/** A farm with too few workers beside programs that live long enough to be charted: about 200 series a second. */
export const WIDE_JOB = `for n in 1 2 3 4 5; do timeout 15 sh -c 'while sleep 0.1; do :; done' & done
  yes 0.2 | head -140 | xargs -P 2 -n 1 sleep; wait`;

/** How many of the first and the last frames with samples are not steady. */
const UNSTEADY = { first: 3, last: 2 };

const seriesIn = ({ samples = {} }: Frame) => Object.values(samples).flatMap(Object.keys).length;

export async function record(rig: Rig, script: string): Promise<Recording> {
  const http = createServer();
  const io = new Server(http);
  const all: Frame[] = [];
  let hello: Hello | undefined;
  const take = ({ lines = [] }: { lines?: string[] | undefined }, answer: (reply: object) => void) => {
    all.push(...lines.map((line) => JSON.parse(line)));
    answer({ ok: true, lastSeq: all.at(-1)?.seq ?? 0, refused: [] });
  };
  io.of(STARTERS_NAMESPACE).on('connection', (socket) => {
    socket.on('frames', take).on('hello', (sent: Hello, answer) => {
      hello = { ...sent, lines: [] };
      take(sent, answer);
    });
  });
  await once(http.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(http.address() as AddressInfo).port}`;
  const env = [`SCANSION_URL=${url}`, 'SCANSION_TOKEN=recording', `SCANSION_HOME=${join(rig.directory, 'recorder')}`];
  await rig.run(['env', ...env, ...SCANSION, 'run', '--quiet', '--', 'sh', '-c', script]).finally(() => io.close());

  const frames = all.filter((frame) => seriesIn(frame) > 0).slice(UNSTEADY.first, -UNSTEADY.last);
  const [first] = frames;
  if (!hello || !first) throw new Error(`Too little was recorded of: ${script}`);
  const status = Object.assign({}, ...all.slice(0, all.indexOf(first) + 1).map((frame) => frame.status));
  return { hello, status, frames, seriesPerFrame: frames.reduce((sum, one) => sum + seriesIn(one), 0) / frames.length };
}
