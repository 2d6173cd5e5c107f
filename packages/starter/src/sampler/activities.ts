// What a sampled stack was doing. Anything that is not known to be a runtime's own work is the program's.
import { attempt } from '@scansion/procfs';
import type { Stack } from './address-space.ts';
import type { Binary, Frame } from './binary.ts';
import { PROCESSOR } from './processor.ts';

/** The first five are ways to spin. */
export const ACTIVITIES = ['openmp', 'mpi', 'blas', 'spin-lock', 'gpu', 'gc', 'compile', 'start', 'useful'] as const;
export type Activity = (typeof ACTIVITIES)[number];
export const isSpinning = (activity: Activity) => ACTIVITIES.indexOf(activity) < 5;

export const LIBRARIES = {
  openmp: /^lib(gomp|omp|iomp5|nvomp)\b/,
  mpi: /^(lib(mpi|mpich|open-pal|open-rte|pmix|ucp|uct|fabric|psm2)\b|mca_)/,
  blas: /^lib(\w*openblas|blis|mkl_)/,
  gpu: /^libcuda\.so/,
  jvm: /^libjvm\b/,
  /** Their time is their caller's. */
  system: /^(lib(c|m|mvec|pthread|rt|dl|stdc\+\+|gcc_s)[.-]|ld-|\[vdso)/,
};

/** For each runtime's binary, which of its functions do what. The innermost such frame of a stack decides it. */
const RUNTIMES: [binary: RegExp, activity: Activity, symbols: RegExp][] = [
  [
    /^(node|libnode|deno|electron)/,
    'gc',
    /2v88internal.*?(Scaveng|MarkCompact|MarkSweep|Marking|Sweeper|Evacuat|PointersUpdating|CollectGarbage|PerformGarbage)/,
  ],
  [/^(node|libnode|deno|electron)/, 'compile', /^_ZN2v88internal(8compiler|6maglev|8baseline)/],
  [/^(python|libpython)/, 'gc', /^(gc_collect_|_PyGC_Collect|collect_with_callback|collect$)/],
  [/^(python|libpython)/, 'start', /^(PyImport_ImportModuleLevelObject|Py_InitializeFromConfig|Py_FinalizeEx)$/],
  [/^(ruby|libruby)/, 'gc', /^(gc_(start|marks?|sweep)|garbage_collect)/],
  [/^libR\./, 'gc', /^(RunGenCollect|R_gc_internal)/],
  [/^libjulia/, 'gc', /^_?i?jl_gc_collect/],
  [/^libgc\./, 'gc', /^GC_(mark|collect|try_to_collect|reclaim)/],
];
const GO_COLLECTOR = /^runtime\.(gc(BgMarkWorker|Drain|Assist)|scanobject|bgsweep|markroot)/;
const BLAS_WAITS = /^(blas_thread_server|exec_blas_async_wait|inner_(advanced_)?thread)/;
/** A thread's first function is under those of the C library that start it. */
const ENTRY_DEPTH = 3;

interface Place {
  library: keyof typeof LIBRARIES | undefined;
  activity: Activity | undefined;
  /** Worked out once a sample falls on the frame itself. */
  instruction?: 'pause' | 'yield' | 'system-call' | 'other';
}

export interface Doing {
  activity: Activity;
  /** Whether it had just come back from a system call. */
  isInCall: boolean;
  /** Whether an OpenMP runtime is among its callers. */
  isUnderOpenmp: boolean;
}

const places = new WeakMap<Frame, Place>();
const collectors = new WeakMap<Binary, Set<number>>();

/** A stripped Python names only `PyGC_Collect`. The collector is the function with no name that it calls. */
function pythonCollectorsOf(binary: Binary): Set<number> {
  const find = () => {
    const entry = binary.unwinding()?.functionAt(binary.symbols()?.addressOf('PyGC_Collect') ?? 0);
    const targets =
      entry && binary.file ? PROCESSOR.targetsIn(binary.file.readAt(entry.start, entry.size), entry.start) : [];
    const isFunction = (target: number) => binary.unwinding()?.functionAt(target)?.start === target;
    // It also saves and restores the pending exception, which takes less code.
    const unnamed = targets.filter((target) => isFunction(target) && !binary.symbolAt(target));
    const sizeOf = (target: number) => binary.unwinding()?.functionAt(target)?.size ?? 0;
    return unnamed.sort((a, b) => sizeOf(b) - sizeOf(a)).slice(0, 1);
  };
  if (!collectors.has(binary)) collectors.set(binary, new Set(attempt(find)));
  return collectors.get(binary) as Set<number>;
}

function activityAt(binary: Binary, address: number): Activity | undefined {
  const symbol = () => binary.symbolAt(address) ?? '';
  const known = RUNTIMES.find(([name, , symbols]) => name.test(binary.name) && symbols.test(symbol()))?.[1];
  if (known) return known;
  if (/^(lib)?python/.test(binary.name))
    return pythonCollectorsOf(binary).has(binary.startOf(address)) ? 'gc' : undefined;
  // Go's programs have no unwinding table.
  return !binary.unwinding() && GO_COLLECTOR.test(symbol()) ? 'gc' : undefined;
}

function placeOf(frame: Frame): Place {
  const { binary, address } = frame;
  if (!binary) return { library: undefined, activity: undefined };
  let place = places.get(frame);
  if (!place) {
    const library = (Object.keys(LIBRARIES) as (keyof typeof LIBRARIES)[]).find((name) =>
      LIBRARIES[name].test(binary.name),
    );
    place = { library, activity: library ? undefined : activityAt(binary, address) };
    places.set(frame, place);
  }
  return place;
}

function instructionAt(frame: Frame, place: Place): Place['instruction'] {
  const { binary, address } = frame;
  if (place.instruction) return place.instruction;
  const before = binary?.instructionBefore(address);
  const yields = before === 'system-call' && /yield$/.test(binary?.symbolAt(address) ?? '');
  place.instruction = yields ? 'yield' : (before ?? 'other');
  return place.instruction;
}

export const isInSystemLibrary = (frame: Frame) => placeOf(frame).library === 'system';

/** An old process that imports a module may do all its work there, so only a young one can be starting. */
export function doingOf({ frames, isWhole }: Stack, isYoung = false): Doing {
  const all = frames.map(placeOf);
  const instruction = frames[0] && all[0] && instructionAt(frames[0], all[0]);
  const ownAt = all.findIndex(({ library }) => library !== 'system');
  const [own, library] = [frames[ownAt], all[ownAt]?.library];
  const waits = instruction === 'pause' || instruction === 'yield';
  const waitsInBlas = () =>
    waits ||
    (isWhole && frames.length - ownAt === ENTRY_DEPTH) ||
    BLAS_WAITS.test(own?.binary?.symbolAt(own.address) ?? '');

  let activity = all.find((place) => place.activity && (isYoung || place.activity !== 'start'))?.activity;
  if (all.some((place) => place.library === 'mpi')) activity = 'mpi';
  else if (all.some((place) => place.library === 'gpu')) activity = 'gpu';
  else if (library === 'openmp') activity = 'openmp';
  else if (library === 'blas' && waitsInBlas()) activity = 'blas';
  return {
    activity: activity ?? (waits ? 'spin-lock' : 'useful'),
    isInCall: instruction === 'system-call' || instruction === 'yield',
    isUnderOpenmp: all.some((place) => place.library === 'openmp'),
  };
}
