// A real TDP socket, with the schema checks of a starter and none of its processes.
import { AttributeSpace, JOB_CONTEXT, listenForTools } from '@scansion/tdp';
import { onTestFinished, vi } from 'vitest';
import { threaded } from '../src/index.ts';

export const task = (name?: string) => threaded(new URL('./tasks.js', import.meta.url), name);
export const upTo = (count: number) => Array.from({ length: count }, (_, index) => index);
export const sharedCells = (count: number) => new Int32Array(new SharedArrayBuffer(4 * count));

export async function startTdp() {
  const space = new AttributeSpace();
  const context = space.join(JOB_CONTEXT);
  const heard = { puts: [], events: [], samples: [] };
  context.subscribe('*', (name, value) => heard.puts.push({ name, value }));
  const listener = await listenForTools({
    space,
    sample: (values) => heard.samples.push(...values),
    event: (event) => heard.events.push(event),
  });
  vi.stubEnv('SCANSION_TDP', listener.path);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    listener.close();
  });

  /** Waits until the attribute passes the check. */
  async function until(name: string, check = (_value) => true) {
    const found = await new Promise((resolve) => {
      const stop = context.subscribe(name, (_, value) => check(value) && resolve({ value, stop: () => stop() }));
    });
    found.stop();
    return found.value;
  }

  return {
    ...heard,
    context,
    until,
    async tune(knob: string, value: number) {
      await until(`knob.${knob}`, ({ available }) => available);
      context.put(`request.${knob}`, value);
      return until(`knob.${knob}`, ({ requested }) => requested === value);
    },
  };
}
