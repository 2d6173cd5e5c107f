import { format, type Job, LIMITS } from '@scansion/protocol';
import { Panel } from '../../ui/Panel.tsx';
import { formatMoment } from '../../ui/time.ts';
import styles from './steps.module.css';

const SHOWN_AT_FIRST = 6;

type Tasks = Job['longestTasks'];

function Rows({ tasks }: { tasks: Tasks }) {
  return (
    <table className={styles.table}>
      <thead>
        <tr>
          <th>Task</th>
          <th>Start</th>
          <th>Time</th>
          <th>CPU</th>
          <th>Memory</th>
        </tr>
      </thead>
      <tbody>
        {tasks.map(({ name, program, slot, startSeconds, seconds, cpuSeconds, peakMemoryBytes }) => (
          <tr key={`${slot} ${startSeconds}`}>
            <td title={name}>
              {name} {name !== program && <small>{program}</small>}
            </td>
            <td>{formatMoment(startSeconds)}</td>
            <td>{format(seconds, 'seconds')}</td>
            <td>{format(cpuSeconds, 'seconds')}</td>
            <td>{format(peakMemoryBytes, 'bytes')}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** It pictures the table below it, so screen readers skip it. */
function Slots({ tasks, endSeconds }: { tasks: Tasks; endSeconds: number }) {
  const slots = [...new Set(tasks.map(({ slot }) => slot))].sort((a, b) => a - b);
  const percent = (seconds: number) => `${((100 * seconds) / endSeconds).toFixed(2)}%`;
  return (
    <div className={styles.slots} aria-hidden>
      {slots.map((number) => (
        <div key={number}>
          {tasks
            .filter(({ slot }) => slot === number)
            .map((task) => (
              <span
                key={task.startSeconds}
                title={`${task.name}: ${format(task.seconds, 'seconds')}`}
                data-longest={task === tasks[0] || undefined}
                style={{ left: percent(task.startSeconds), width: percent(task.seconds) }}
              >
                {task.name}
              </span>
            ))}
        </div>
      ))}
      <p>
        <span>{formatMoment(0)}</span>
        <span>{formatMoment(endSeconds)}</span>
      </p>
    </div>
  );
}

export function LongestTasks({ job: { longestTasks: tasks, totals } }: { job: Job }) {
  if (tasks.length === 0) return null;
  const rest = tasks.slice(SHOWN_AT_FIRST);
  const endSeconds = Math.max(totals.wallSeconds, ...tasks.map(({ startSeconds, seconds }) => startSeconds + seconds));
  const scope =
    tasks.length === LIMITS.listedTasks ? `The ${tasks.length} longest that have finished` : 'Those that have finished';
  return (
    <Panel title="Longest tasks" aside={`${scope}, with a lane for each slot`}>
      <Slots tasks={tasks} endSeconds={endSeconds} />
      <Rows tasks={tasks.slice(0, SHOWN_AT_FIRST)} />
      {rest.length > 0 && (
        <details className={styles.more}>
          <summary>{rest.length} more</summary>
          <Rows tasks={rest} />
        </details>
      )}
    </Panel>
  );
}
