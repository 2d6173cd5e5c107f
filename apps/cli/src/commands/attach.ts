import { findServer } from '@scansion/client/server-record';
import { tell } from '@scansion/client/terminal';
import { signalProcess } from '@scansion/procfs';
import { messageOf, Refusal } from '@scansion/protocol';
import { readPid } from '../arguments.ts';
import { loadStarter, type WatchFlags, watchWith } from '../watching.ts';

/** HTCondor names the job to its tool daemon in this variable. */
function pidFromLauncher(): number {
  const text = process.env.TDP_AP_PID;
  if (!text) throw new Refusal('bad-input', 'Give the pid of the process to watch, as in: scansion attach 4242');
  try {
    return readPid(text);
  } catch (error) {
    throw new Refusal('bad-input', `TDP_AP_PID is "${text}", which is not a pid. ${messageOf(error)}`);
  }
}

export async function attach(givenPid: number | undefined, flags: WatchFlags): Promise<never> {
  const pid = givenPid ?? pidFromLauncher();
  const starter = await loadStarter('attach');
  const inheritance = starter.takeInheritance();
  const askedToLeave = starter.hearEndingSignals(inheritance);
  const target = starter.findTarget(pid);
  const { name, label: labels = {}, auto, max } = flags;
  const identity = starter.describeAttached(target, { name, labels, auto, max });
  const continues = givenPid === undefined;
  const findServerPid = () => findServer()?.pid;
  const { exitCode, reason } = await watchWith(identity, flags, (shared) =>
    starter.attachJob({ ...shared, target, inheritance, continues, askedToLeave, findServerPid }),
  ).catch((error) => {
    // Its launcher waits for us to continue it, whether or not we can watch it.
    if (continues) signalProcess(target, 'SIGCONT');
    tell(`${messageOf(error)} The job runs on.`);
    return starter.exitNow(1);
  });
  const what = `Process ${pid} (${target.name})`;
  const ended = reason === 'unseen' ? 'ended. Only its parent knows its status.' : `ended with status ${exitCode}.`;
  if (!flags.quiet) tell(`${what} ${reason === 'detached' ? 'runs on, and is no longer watched.' : ended}`);
  return starter.exitNow(0);
}
