// A focus is the path of what a metric or a finding is about.

export const FARM_FOCUS = '/Pattern/farm';

/** Keeps a name one step of a path, and apart from the `[pid]` that marks a process. */
function step(name: string): string {
  return name.replace(/[%/[]/g, encodeURIComponent);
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

export function patternFocus(part: string): string {
  return `/Pattern/${step(part)}`;
}

/** The last step of a focus, as a person would write it. */
export function focusLabel(focus: string): string {
  return focus.slice(focus.lastIndexOf('/') + 1).replace(/%(25|2F|5B)/g, decodeURIComponent);
}
