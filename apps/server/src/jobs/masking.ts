// A starter masks secrets before it spools them. Those of the first release did not, so what they send is masked before it is
// stored, and what is stored is masked before it is shown.
import {
  type Frame,
  type Job,
  type JobEvent,
  LIMITS,
  maskCommand,
  maskFormatted,
  maskSpec,
  maskText,
} from '@scansion/protocol';

const MOST_REMEMBERED = 20_000;
/** Each running job's processes come again every second. */
const remembered = new Map<string, string>();

function maskProcess<Row extends { command: string }>(row: Row): Row {
  let command = remembered.get(row.command);
  if (command === undefined) {
    if (remembered.size >= MOST_REMEMBERED) remembered.clear();
    command = maskFormatted(row.command).slice(0, LIMITS.textLength);
    remembered.set(row.command, command);
  }
  return command === row.command ? row : { ...row, command };
}

function maskEvent<Event extends JobEvent>(event: Event): Event {
  return event.kind === 'tool-failed' ? { ...event, text: maskText(event.text) } : event;
}

export function maskFrame(frame: Frame): Frame {
  if (frame.status?.processes) frame.status.processes = frame.status.processes.map(maskProcess);
  frame.events &&= frame.events.map(maskEvent);
  return frame;
}

const maskedCommands = new WeakMap<string[], string[]>();

/** In place, since a copy would work out the job's views. */
export function maskJob(job: Job): Job {
  const command = maskedCommands.get(job.command) ?? maskCommand(job.command);
  maskedCommands.set(job.command, command);
  job.command = command;
  if (job.processes.some((row) => maskProcess(row) !== row)) job.processes = job.processes.map(maskProcess);
  job.events = job.events.map(maskEvent);
  if (job.submission) job.submission.spec = maskSpec(job.submission.spec);
  return job;
}
