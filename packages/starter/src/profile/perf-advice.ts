// What to tell a person when perf fails, or can show only part of the picture.
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { attempt, readExecutable, readIfAlive, type Stat } from '@scansion/procfs';
import type { HelperEnd } from './helper.ts';
import { GENERATED_CODE } from './perf-stacks.ts';
import { CannotProfile, PerfUnavailable } from './recording.ts';

export const INSTALL_PERF =
  'Profiling this program needs perf. Install the package linux-perf on Debian, linux-tools-$(uname -r) on Ubuntu, ' +
  'or perf on Fedora and RHEL.';
export const ENDED_UNSAMPLED = 'The process ended before perf could sample it.';

/** A binary is named in the note once this share of the samples has no name. */
const UNNAMED_SHARE = 0.2;
const INTERPRETERS = { Python: /^(python|pypy)/, Perl: /^perl/, Ruby: /^ruby/, PHP: /^php/, shell: /^(ba|da|z|k)?sh$/ };

export const programOf = ({ pid, name }: Stat) => basename(readExecutable(pid) ?? name).replace(/ \(deleted\)$/, '');

export const isNode = (program: string) => /^node(js)?[-\d]*$/.test(program);

function explainRefusal(target: Stat): string {
  const level = Number(attempt(() => readFileSync('/proc/sys/kernel/perf_event_paranoid', 'utf8')));
  if (level > 2) {
    return `The kernel forbids perf: kernel.perf_event_paranoid is ${level}. Allow it with: sudo sysctl kernel.perf_event_paranoid=2`;
  }
  if (readExecutable(target.pid) === undefined) {
    return `perf may not watch this process: it runs as another user or is marked undumpable. Run Scansion as root to profile it.`;
  }
  return (
    'The system call perf_event_open is forbidden here. In a container, allow it with --cap-add PERFMON; ' +
    'elsewhere, look at the seccomp, SELinux or AppArmor policy.'
  );
}

export function explainFailure({ code, complaint, timedOut }: HelperEnd, target: Stat): CannotProfile {
  if (timedOut) return new CannotProfile('perf took too long, and was stopped. Ask for fewer seconds.');
  // Debian's and Ubuntu's `perf` may be a script that looks for the build that fits the kernel.
  if (/not found for kernel|is not installed|perf_\S+: not found/.test(complaint))
    return new PerfUnavailable(INSTALL_PERF);
  if (!readIfAlive(target)) return new CannotProfile(ENDED_UNSAMPLED);
  if (/mlock/.test(complaint) && /mapping pages/.test(complaint)) {
    return new CannotProfile('perf may not lock enough memory. Raise `ulimit -l`, or kernel.perf_event_mlock_kb.');
  }
  if (/paranoid|permission|not permitted/i.test(complaint)) return new PerfUnavailable(explainRefusal(target));
  const said = complaint.replace(/\s+/g, ' ').trim().slice(0, 300);
  return new CannotProfile(`perf failed with status ${code}${said ? `: ${said}` : '.'}`);
}

export function explainNames(program: string, unnamedSamples: Map<string, number>, samples: number): string[] {
  const notes: string[] = [];
  const [language] = Object.entries(INTERPRETERS).find(([, pattern]) => pattern.test(program)) ?? [];
  if (language) notes.push(`The frames are those of the ${language} interpreter and its libraries, not of the script.`);
  const binaries = [...unnamedSamples].filter(([, count]) => count >= samples * UNNAMED_SHARE).map(([name]) => name);
  const stripped = binaries.filter((name) => name !== GENERATED_CODE && !name.startsWith('['));
  if (stripped.length > 0) {
    notes.push(
      `The symbols of ${stripped.join(' and ')} are missing. Install the debug symbols (the package's -dbgsym on Debian ` +
        'and Ubuntu, or `dnf debuginfo-install`), or build without stripping.',
    );
  }
  if (binaries.includes(GENERATED_CODE)) {
    notes.push(
      isNode(program)
        ? "JavaScript is named from the process's memory, which needs Node 20 or later, still running, and open to this user."
        : 'Code that is compiled as the program runs has no names, unless its runtime writes a perf map.',
    );
  }
  return notes;
}

export function explainNodeNames(hasSymbols: boolean): string {
  const limit = 'Only JavaScript that V8 has optimised is named.';
  if (hasSymbols) return limit;
  return `${limit} The rest, and native code, count in the nearest such caller. A profile that you ask for shows them apart.`;
}
