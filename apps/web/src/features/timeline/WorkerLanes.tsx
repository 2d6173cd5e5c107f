import { format, formatCount, type Job, type Lanes, type TaskSpan } from '@scansion/protocol';
import { type PointerEvent, useCallback, useState } from 'react';
import { clearCursor, useCursor } from '../../charts/time/cursor.ts';
import { marksOf } from '../../charts/time/marks.ts';
import { momentOf, shareOf } from '../../charts/time/span.ts';
import timeStyles from '../../charts/time/time.module.css';
import { useZoom } from '../../charts/time/useZoom.ts';
import { useDrawing } from '../../charts/useDrawing.ts';
import { useTopic } from '../../live/useTopic.ts';
import { Swatch } from '../../ui/Meter.tsx';
import { Panel } from '../../ui/Panel.tsx';
import type { Palette } from '../../ui/palette.ts';
import { LANE_MARGINS, lanePixels, paintLanes } from './paintLanes.ts';
import styles from './timeline.module.css';

const TITLE = 'Worker lanes';

function describeSpan([lane, , , finished, busySeconds]: TaskSpan): string {
  const time = format(busySeconds, 'seconds');
  return `Worker ${lane + 1}: ${finished > 0 ? `${formatCount(finished, 'task')} in ${time}` : `a task, ${time} so far`}`;
}

function Cursor({ view }: { view: Lanes }) {
  const share = shareOf(view, useCursor((cursor) => cursor.seconds) ?? -1);
  return share >= 0 && share <= 1 ? <span className={timeStyles.cursor} style={{ left: `${100 * share}%` }} /> : null;
}

function Drawing({ view, actions }: { view: Lanes; actions: Job['actions'] }) {
  const [pointed, setPointed] = useState<TaskSpan>();
  const canvas = useDrawing(
    useCallback(
      (element: HTMLCanvasElement, palette: Palette) =>
        paintLanes(element, palette, view, marksOf({ actions, findings: [] }, 0).actions),
      [view, actions],
    ),
  );
  function point({ currentTarget, clientX, clientY }: PointerEvent) {
    const { left, top, width } = currentTarget.getBoundingClientRect();
    const seconds = momentOf(view, (clientX - left) / width);
    const lane = view.lanes[Math.floor((clientY - top) / lanePixels(view.lanes.length))];
    setPointed(lane?.find(([, fromSeconds, toSeconds]) => fromSeconds <= seconds && seconds <= toSeconds));
    useCursor.setState({ seconds, chart: TITLE });
  }
  function leave() {
    setPointed(undefined);
    clearCursor();
  }
  const tasks = view.lanes.flat().reduce((total, [, , , finished]) => total + finished, 0);
  // Lanes leave out tasks that are too brief to see, and those of a job's last moments.
  const summary = `At least ${formatCount(tasks, 'task')} on ${formatCount(view.lanes.length, 'worker')}`;
  const aside = (
    <div className={timeStyles.tools}>
      <span>{pointed ? describeSpan(pointed) : summary}</span>
      <span className={styles.laneKey}>
        <Swatch colour="state-running" /> Holds a task <Swatch colour="sunken" /> Free
      </span>
    </div>
  );
  const height = LANE_MARGINS.top + LANE_MARGINS.bottom + view.lanes.length * lanePixels(view.lanes.length);
  return (
    <Panel title={TITLE} aside={aside}>
      <div className={styles.lanes}>
        <canvas ref={canvas} style={{ height }} role="img" aria-label={`A timeline of ${summary}`} />
        <div className={timeStyles.cursorLayer} style={LANE_MARGINS} onPointerMove={point} onPointerLeave={leave}>
          <Cursor view={view} />
        </div>
      </div>
    </Panel>
  );
}

/** Each worker's tasks: the last half minute of a running job, the whole of an ended one, or what the charts zoom to. */
export function WorkerLanes({ job }: { job: Job }) {
  const [zoom] = useZoom();
  const reply = useTopic({ kind: 'lanes', job: job.id, atSeconds: job.playback?.atSeconds, ...zoom });
  return reply?.ok && reply.data.lanes.length > 0 ? <Drawing view={reply.data} actions={job.actions} /> : null;
}
