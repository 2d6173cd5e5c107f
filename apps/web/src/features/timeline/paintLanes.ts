import type { Lanes } from '@scansion/protocol';
import { timeTicks } from '../../charts/ticks.ts';
import type { Marks } from '../../charts/time/marks.ts';
import { shareOf } from '../../charts/time/span.ts';
import { freshContext } from '../../charts/useDrawing.ts';
import type { Palette } from '../../ui/palette.ts';
import { formatMoment } from '../../ui/time.ts';

export const LANE_MARGINS = { left: 62, right: 14, top: 16, bottom: 20 };
const TICK_PIXELS = 110;
const LABEL_PIXELS = { high: 13, wide: 110 };

export const lanePixels = (count: number): number => Math.max(4, Math.min(22, Math.floor(208 / count)));

export function paintLanes(canvas: HTMLCanvasElement, palette: Palette, view: Lanes, actions: Marks['actions']): void {
  const context = freshContext(canvas);
  if (!context) return;
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = `10.5px ${getComputedStyle(canvas).fontFamily}`;
  context.textBaseline = 'middle';
  const { left, right, top } = LANE_MARGINS;
  const [width, pitch] = [canvas.clientWidth - left - right, lanePixels(view.lanes.length)];
  const [height, bottom] = [pitch - (pitch > 10 ? 3 : 1), top + pitch * view.lanes.length];
  const xOf = (seconds: number) => Math.round(left + width * Math.min(1, Math.max(0, shareOf(view, seconds))));
  const write = (text: string, x: number, y: number, textAlign: CanvasTextAlign, fillStyle = palette('muted')) =>
    Object.assign(context, { textAlign, fillStyle }).fillText(text, x, y);

  view.lanes.forEach((spans, lane) => {
    const y = top + lane * pitch;
    if (lane % Math.ceil(LABEL_PIXELS.high / pitch) === 0)
      write(`worker ${lane + 1}`, left - 8, y + height / 2, 'right');
    context.fillStyle = palette('sunken');
    context.fillRect(left, y, width, height);
    context.fillStyle = palette('state-running');
    for (const [, fromSeconds, toSeconds, finished, busySeconds] of spans) {
      const pixels = xOf(toSeconds) - xOf(fromSeconds);
      // Tasks too brief to tell apart are one bar, as high as the share of its time that they took.
      const filled = Math.max(1, Math.round(height * Math.min(1, busySeconds / (toSeconds - fromSeconds) || 1)));
      context.fillRect(
        xOf(fromSeconds),
        y + height - filled,
        Math.max(1, pixels - Number(finished > 0 && pixels > 2)),
        filled,
      );
    }
  });

  for (const seconds of timeTicks(view.fromSeconds, view.toSeconds, Math.max(2, width / TICK_PIXELS))) {
    write(formatMoment(seconds), xOf(seconds), bottom + 10, 'center');
  }
  let labelledAt = -Infinity;
  for (const { atSeconds, label } of actions) {
    if (atSeconds < view.fromSeconds || atSeconds > view.toSeconds) continue;
    const x = xOf(atSeconds);
    context.fillStyle = palette('accent');
    context.fillRect(x - 1, top - 3, 2, bottom - top + 3);
    if (x - labelledAt < LABEL_PIXELS.wide) continue;
    labelledAt = x;
    write(label, x, 6, x > left + width - LABEL_PIXELS.wide / 2 ? 'right' : 'center', palette('accent'));
  }
}
