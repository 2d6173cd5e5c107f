// Names sampled stacks, and gathers them into a profile.

import { basename } from 'node:path';
import { attempt, readExecutable, readIfAlive, type Stat } from '@scansion/procfs';
import { KERNEL_FUNCTION } from '@scansion/protocol';
import { type Doing, isInSystemLibrary } from '../sampler/activities.ts';
import type { AddressSpace, Stack } from '../sampler/address-space.ts';
import type { Frame } from '../sampler/binary.ts';
import { demangle } from '../sampler/demangle.ts';
import { closeElfFiles } from '../sampler/elf.ts';
import { ROOT } from './call-tree.ts';
import { readPerfMap } from './perf-map.ts';
import type { Recording } from './recording.ts';
import { JavaScriptNames } from './v8/names.ts';

const GENERATED_CODE = 'generated code';
/** A binary is named in the note once this share of the samples has no name. */
const UNNAMED_SHARE = 0.2;
const INTERPRETERS = { Python: /^(python|pypy)/, Perl: /^perl/, Ruby: /^ruby/, PHP: /^php/, shell: /^(ba|da|z|k)?sh$/ };

interface Named {
  name: string;
  place: string;
  isNamed: boolean;
}

export const programOf = ({ pid, name }: Stat) => basename(readExecutable(pid) ?? name).replace(/ \(deleted\)$/, '');
export const isNode = (program: string) => /^node(js)?[-\d]*$/.test(program);

function explainNames(program: string, unnamed: string[]): string[] {
  const notes: string[] = [];
  const [language] = Object.entries(INTERPRETERS).find(([, pattern]) => pattern.test(program)) ?? [];
  if (language) notes.push(`The frames are those of the ${language} interpreter and its libraries, not of the script.`);
  const stripped = unnamed.filter((name) => name !== GENERATED_CODE && !name.startsWith('['));
  if (stripped.length > 0 && !language) {
    notes.push(
      `The symbols of ${stripped.join(' and ')} are missing. Install the debug symbols (the package's -dbgsym on Debian ` +
        'and Ubuntu, or `dnf debuginfo-install`), or build without stripping.',
    );
  }
  if (!unnamed.includes(GENERATED_CODE)) return notes;
  if (isNode(program)) {
    return [
      ...notes,
      'JavaScript is named once V8 has optimised it, in Node 20 or later, while its memory is open to this user.',
    ];
  }
  const how = program === 'java' ? ', as a JVM does on: jcmd PID Compiler.perfmap' : '';
  return [
    ...notes,
    `Code that is compiled as the program runs has no names until its runtime writes a perf map${how}.`,
  ];
}

/** `systemShare` is the part of the process's CPU time that no sample sees. */
export function addStacks(
  recording: Recording,
  space: AddressSpace,
  samples: (Stack & Doing & { isSerial?: boolean })[],
  systemShare: number,
): void {
  const { tree, notes, plan } = recording;
  const program = programOf(plan.target);
  const isGenerated = samples.some(({ frames }) => frames.some(({ binary }) => !binary));
  const scripts =
    isGenerated && isNode(program) && readIfAlive(plan.target)
      ? JavaScriptNames.open(plan.target, space.paths)
      : undefined;
  const mapped = isGenerated ? attempt(() => readPerfMap(plan.target.pid)) : undefined;
  const known = new Map<Frame, Named[]>();

  const nameFrame = ({ binary, address }: Frame): Named[] => {
    const symbol = binary ? binary.symbolAt(address) : mapped?.(address);
    const inlined = binary ? [] : (scripts?.at(address) ?? []);
    if (inlined.length > 0) return inlined.map((each) => ({ ...each, isNamed: true }));
    const place = binary?.name ?? GENERATED_CODE;
    return [{ name: symbol ? demangle(symbol) : `unknown in ${place}`, place, isNamed: symbol !== undefined }];
  };
  const namesOf = (frame: Frame) => known.get(frame) ?? (known.set(frame, nameFrame(frame)).get(frame) as Named[]);

  const namesIn = (frames: Frame[]) =>
    frames.flatMap(namesOf).filter((each, at, all) => each.isNamed || all[at - 1]?.name !== each.name);
  const unnamed = new Map<string, number>();
  for (const { frames, isSerial, isInCall, activity } of samples) {
    const named = namesIn(frames);
    const nodeOf = (stack: Named[]) =>
      stack.reduceRight((caller, { name, place }) => tree.call(caller, name, place), ROOT);
    // The program's own function says more than the `sin` or `memcpy` that it calls.
    const ownAt = frames.findIndex((frame) => !isInSystemLibrary(frame));
    // A large frame of the library's can hide all its callers.
    const own =
      ownAt < 0 ? [{ name: `unknown in ${program}`, place: program, isNamed: false }] : namesIn(frames.slice(ownAt));
    tree.count(nodeOf(named), 1, nodeOf(own));
    const [innermost] = named;
    if (innermost && !innermost.isNamed) unnamed.set(innermost.place, (unnamed.get(innermost.place) ?? 0) + 1);
    if (innermost?.isNamed && isInCall && activity === 'useful') recording.countRole('systemCall', innermost);
    if (own[0] && ownAt >= 0 && isSerial && activity === 'useful') recording.countRole('serial', own[0]);
  }
  scripts?.close();
  closeElfFiles();
  notes.push(
    ...explainNames(
      program,
      [...unnamed].flatMap(([place, count]) => (count >= samples.length * UNNAMED_SHARE ? place : [])),
    ),
  );
  // Without this, a program that lives in system calls would seem to spend its time in its own small part.
  const inKernel = Math.round((Math.max(1, samples.length) * systemShare) / Math.max(0.01, 1 - systemShare));
  if (inKernel > Math.max(2, samples.length / 20)) tree.count(tree.call(ROOT, KERNEL_FUNCTION, ''), inKernel);
}
