// A name as one step of a route's path. Every HTTP client takes `.` and `..` for moves between folders, even when they
// are percent-encoded. So those two get an `=` in front, which encoding never leaves in any other name.
const DOTS = /^\.\.?$/;

export function toPathStep(name: string | number): string {
  return DOTS.test(String(name)) ? `=${name}` : encodeURIComponent(name);
}

/** Throws if the percent-encoding is broken. */
export function fromPathStep(step: string): string {
  return step.startsWith('=') && DOTS.test(step.slice(1)) ? step.slice(1) : decodeURIComponent(step);
}
