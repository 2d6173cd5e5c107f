// Samples any process with `perf record`, and names its frames with `perf script`.
import { createReadStream, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { readIfAlive, type Stat } from '@scansion/procfs';
import { locate } from '../process/command.ts';
import { ROOT } from './call-tree.ts';
import { type Helpers, runHelper } from './helper.ts';
import { addMappings, mayPerfMissMappings, readMappings } from './mappings.ts';
import {
  ENDED_UNSAMPLED,
  explainFailure,
  explainNames,
  explainNodeNames,
  INSTALL_PERF,
  isNode,
  programOf,
} from './perf-advice.ts';
import { StackReader } from './perf-stacks.ts';
import { CannotProfile, ENDED_EARLY, PerfUnavailable, type Recording } from './recording.ts';
import { JavaScriptNames } from './v8/names.ts';

const HERTZ = { thrifty: 99, full: 199, least: 9 };
/** The rate is lowered to keep to this. To unwind by DWARF, perf saves 16 KiB of stack with each sample. */
const MOST_SAMPLES = 2000;
const GRACE_SECONDS = 30;
const LAST_SIGNAL = 31;
const [CAP_SETPCAP, CAP_SYSLOG] = [8n, 34n];

const BY_FRAME_POINTERS = ['--call-graph=fp', '--mmap-pages=32'];
const FEW_CALLERS = 'Callers are missing where code keeps no frame pointers. A profile that you ask for finds them.';
const BY_DWARF = ['--call-graph=dwarf,16384'];
/** User space only, which is all that a plain user may see, and nothing that perf would gather for later. */
const RECORD = [
  ...['record', '--quiet', '--event=cpu-clock:u', '--user-callchains', '--max-size=128M'],
  ...['--no-bpf-event', '--no-buildid', '--no-buildid-cache'],
];

/** Where it may, perf reads all the kernel's symbols twice more, which doubles its cost. It has no use for them here. */
function withoutKernelSymbols(): string[] {
  const held = BigInt(`0x${/^CapEff:\s*(\w+)/m.exec(readFileSync('/proc/self/status', 'latin1'))?.[1] ?? 0}`);
  const canDrop = [CAP_SETPCAP, CAP_SYSLOG].every((capability) => (held >> capability) & 1n);
  return canDrop && locate('setpriv') ? ['setpriv', '--bounding-set=-syslog', '--inh-caps=-syslog'] : [];
}

/** Without this, a program that lives in system calls would seem to spend its time in its own small part. */
function addKernelTime({ tree }: Recording, before: Stat, after: Stat, hertz: number): void {
  const kernelSeconds = after.systemSeconds - before.systemSeconds;
  const userSeconds = after.cpuSeconds - before.cpuSeconds - kernelSeconds;
  const perSecond = userSeconds >= 0.2 && tree.samples > 0 ? tree.samples / userSeconds : hertz;
  const samples = Math.round(kernelSeconds * perSecond);
  if (samples > Math.max(2, tree.samples / 20)) tree.count(tree.call(ROOT, '(in the kernel)', ''), samples);
}

async function sample(helpers: Helpers, recording: Recording, folder: string, unwinding: string[]): Promise<void> {
  const { plan, tree, notes } = recording;
  const { target, seconds } = plan;
  const affordable = Math.floor(MOST_SAMPLES / (seconds * Math.max(1, plan.busyThreadIds.length)));
  const hertz = Math.max(HERTZ.least, Math.min(affordable, plan.isThrifty ? HERTZ.thrifty : HERTZ.full));
  const [data, outputPath] = [join(folder, 'data'), join(folder, 'stacks')];
  const run = (argv: string[]) =>
    runHelper(helpers, recording, { argv, outputPath, longestSeconds: seconds + GRACE_SECONDS });
  // perf ends with `sleep`, so it stops by itself even if the starter is killed.
  const record = [...RECORD, ...unwinding, `--freq=${hertz}`, `--pid=${target.pid}`, `--output=${data}`];
  const command = ['perf', ...record, '--', 'sleep', String(seconds)];

  const before = readIfAlive(target);
  if (!before) throw new CannotProfile(ENDED_UNSAMPLED);
  const program = programOf(target);
  const mappings = recording.metered(() => (mayPerfMissMappings(before) ? readMappings(before) : []));
  let recorded = await run([...withoutKernelSymbols(), ...command]);
  if (recorded.code !== 0 && recorded.complaint.includes('setpriv')) recorded = await run(command);
  const after = readIfAlive(target);
  // When the process ends first, perf ends its `sleep` by a signal, and takes that status itself.
  if (recorded.timedOut || (recorded.code !== 0 && (recorded.code < 128 || recorded.code > 128 + LAST_SIGNAL))) {
    throw explainFailure(recorded, target);
  }
  if (mappings.length > 0) await addMappings(data, target.pid, mappings);

  const scripts = after && isNode(program) ? recording.metered(() => JavaScriptNames.open(after)) : undefined;
  // Reading Node's own symbols costs five times as much as all the rest.
  const hasSymbols = !(scripts && plan.isThrifty);
  const reader = new StackReader(tree, target.pid, {
    hasSymbols,
    generatedAt: (address) => scripts?.at(address) ?? [],
  });
  try {
    const script = ['perf', 'script', `--input=${data}`, '--fields=pid,ip,sym,dso', '--no-inline'];
    const named = await run(hasSymbols ? script : [...script, `--symfs=${folder}`]);
    if (named.code !== 0 && !/no samples/.test(named.complaint)) throw explainFailure(named, target);
    for await (const text of createReadStream(outputPath, 'utf8')) recording.metered(() => reader.read(text));
  } finally {
    scripts?.close();
  }
  if (after) addKernelTime(recording, before, after, hertz);
  else notes.push(ENDED_EARLY);
  if (scripts) notes.push(explainNodeNames(hasSymbols));
  else {
    if (plan.isThrifty) notes.push(FEW_CALLERS);
    notes.push(...explainNames(program, reader.unnamedSamples, tree.samples));
  }
}

/** DWARF finds the callers in binaries that keep no frame pointers, but not in generated code. */
export async function recordWithPerf(helpers: Helpers, recording: Recording): Promise<void> {
  const program = programOf(recording.plan.target);
  const hasGeneratedCode = isNode(program) || program === 'java';
  if (!locate('perf')) throw new PerfUnavailable(INSTALL_PERF);
  const folder = mkdtempSync(join(recording.plan.directory, 'perf-'));
  try {
    if (!recording.plan.isThrifty && !hasGeneratedCode) {
      await sample(helpers, recording, folder, BY_DWARF).catch((error) => {
        // Some builds of perf have no unwinder.
        if (!(error instanceof CannotProfile && /dwarf|unwind|callchain/i.test(error.message))) throw error;
        return sample(helpers, recording, folder, BY_FRAME_POINTERS);
      });
    } else await sample(helpers, recording, folder, BY_FRAME_POINTERS);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
