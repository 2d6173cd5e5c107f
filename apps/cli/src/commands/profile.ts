import { call, getJob } from '@scansion/client/api';
import { columns, print, printJson, tell } from '@scansion/client/terminal';
import { format, formatCount, formatSeconds, isActive, type Job, type Profile, Refusal } from '@scansion/protocol';
import { follow } from '../follow.ts';

const SIGNAL_RISK =
  "The job was started with SCANSION_NODE_AGENT=1, so V8's profiler samples it with the signal SIGPROF. " +
  'That can end a blocking call with EINTR, which may fail the program.';

function describe({ program, pid, samples, seconds, method, hot, note }: Profile): string[] {
  const rows = hot.map(({ share, name, place }) => [format(share, 'share').padStart(5), name, place]);
  const taken = `${formatCount(samples, 'sample')} in ${formatSeconds(seconds)}, by ${method === 'perf' ? 'the sampler' : method}`;
  return [`${program} [${pid}]: ${taken}`, ...columns(rows), ...(note ? [note] : [])];
}

export async function profile(name: string, options: { pid?: number; seconds?: number; json?: boolean }) {
  const { pid, seconds, json } = options;
  const job = await getJob(name);
  const { id } = await call('POST', ['jobs', job.id, 'profiles'], { pid, seconds });
  const finished = ({ profiles }: Job) => profiles.find((each) => each.id === id && each.state !== 'running');
  let isWarned = false;
  const isOver = (now: Job) => {
    if (!isWarned && now.profiles.some((each) => each.id === id && each.method === 'inspector')) {
      tell(SIGNAL_RISK);
      isWarned = true;
    }
    return finished(now) !== undefined || !isActive(now);
  };
  const taken = finished(await follow(job, isOver));
  if (!taken) throw new Refusal('conflict', `Job ${job.id} ended before the profile did. Try fewer --seconds.`);
  if (json) printJson(taken);
  if (taken.state === 'failed') throw new Refusal('unavailable', taken.note ?? 'The profile failed.');
  if (!json) print(...describe(taken));
}
