// A focus is the path of what a metric or a finding is about.

export const FARM_FOCUS = '/Pattern/farm';

/** Keeps a name one step of a path, and apart from the `[pid]` that marks a process. */
function step(name: string): string {
  return /[%/[]/.test(name) ? name.replace(/[%/[]/g, encodeURIComponent) : name;
}

/** All of the job that runs on one host. */
export function hostFocus(host: string): string {
  return `/Machine/${step(host)}`;
}

export function programFocus(host: string, program: string): string {
  return `${hostFocus(host)}/${step(program)}`;
}

export function processFocus(host: string, program: string, pid: number): string {
  return `${programFocus(host, program)}[${pid}]`;
}

export function threadFocus(process: string, name: string, threadId: number): string {
  return `${process}/${step(name)}[${threadId}]`;
}

export function gpuFocus(host: string, index: number): string {
  return `/GPU/${step(host)}/GPU ${index}`;
}

export function codeFocus(functionName: string): string {
  return `/Code/${step(functionName)}`;
}

/** An MPI call, a lock, or a file that threads wait on. */
export function syncFocus(object: string): string {
  return `/Sync/${step(object)}`;
}

/** Whether such an object is a file. A long path is cut at the front, after an ellipsis. */
export const namesFile = (object: string): boolean => /^[/…]/.test(object);

/** Whether a function goes by its file or binary, as a profiler writes those. */
export const namesPlace = (name: string): boolean =>
  /\S\/|\/\w|:\d+|\.(?:so|node|[cm]?[jt]sx?|py)\b|^unknown in /.test(name);

/** One task of a farm, by its target or argument. */
export function taskFocus(name: string): string {
  return `/Task/${step(name)}`;
}

export function rankFocus(rank: number): string {
  return patternFocus(`rank-${rank}`);
}

export function patternFocus(part: string): string {
  return `/Pattern/${step(part)}`;
}

/** The pid of a process's focus, or of one of its threads'. */
export function pidOf(focus: string): number | undefined {
  const pid = focus.match(/^\/Machine\/[^[]*\[(\d+)\]/)?.[1];
  return pid === undefined ? undefined : Number(pid);
}

/** The focus of the program that a process or a thread belongs to. Any other focus stays as it is. */
export function programOf(focus: string): string {
  return focus.replace(/\[.*/s, '');
}

/** The last step of a focus, as a person would write it. */
export function focusLabel(focus: string): string {
  return focus.slice(focus.lastIndexOf('/') + 1).replace(/%(25|2F|5B)/g, decodeURIComponent);
}
