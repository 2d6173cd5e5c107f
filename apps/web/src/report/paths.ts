// Points as SVG paths. A null value breaks the line, so a gap in the samples stays a gap.
import type { Point } from '../charts/time/traces.ts';

/** Fine enough that whole coordinates look smooth. */
export const BOX = { width: 1000, height: 300 };

/** The time at the right edge, and the value at the top. */
export interface Frame {
  endSeconds: number;
  max: number;
}

function runsOf(points: Point[], { endSeconds, max }: Frame): [x: number, y: number][][] {
  const runs: [number, number][][] = [[]];
  const within = (share: number) => Math.min(1, Math.max(0, share));
  for (const [seconds, value] of points) {
    if (value === null) runs.push([]);
    else
      runs
        .at(-1)
        ?.push([
          Math.round(BOX.width * within(seconds / endSeconds)),
          Math.round(BOX.height * (1 - within(value / max))),
        ]);
  }
  // The middle of a level stretch adds nothing.
  return runs
    .map((run) => run.filter(([, y], index) => y !== run[index - 1]?.[1] || y !== run[index + 1]?.[1]))
    .filter((run) => run.length > 0);
}

/** A sample covers the time before it, so a step comes at the earlier point. */
export function linePath(points: Point[], frame: Frame, stepped = false): string {
  const move = ([x, y]: [number, number], index: number) => {
    if (index === 0) return `M${x} ${y}`;
    return stepped ? `V${y}H${x}` : ` ${x} ${y}`;
  };
  return runsOf(points, frame)
    .flatMap((run) => run.map(move))
    .join('');
}

export function fillPath(points: Point[], frame: Frame): string {
  return runsOf(points, frame)
    .map((run) => `M${run[0]?.[0]} ${BOX.height} ${run.flat().join(' ')}V${BOX.height}Z`)
    .join('');
}
