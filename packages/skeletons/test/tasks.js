// Tasks for the tests' threads.
import { threadId } from 'node:worker_threads';
import { realm } from '../src/threads/realm.js';

export default (n) => n * 2;
export const pass = (item) => item;
export const noteThread = (route) => [...route, threadId];
export const sum = (numbers) => numbers.reduce((total, n) => total + n, 0);

export async function tick({ index, ticks }) {
  Atomics.add(ticks, index, 1);
  return index;
}

/** Holds its thread until the test opens the gate. */
export function hold(gate) {
  Atomics.add(gate, 1, 1);
  Atomics.wait(gate, 0, 0);
}

export function increment(bytes) {
  bytes[0]++;
  realm.transfers.set(bytes, [bytes.buffer]);
  return bytes;
}

const FAULTS = {
  throws() {
    throw Object.assign(new Error('no such row'), { code: 'E_ROW' });
  },
  'throws a function'() {
    throw () => {};
  },
  exits: () => process.exit(3),
  crashes: () =>
    new Promise(() =>
      setImmediate(() => {
        throw new Error('stray');
      }),
    ),
  'never settles': () => new Promise(() => {}),
  'returns a function': () => () => {},
};
export const faulty = (item) => (item in FAULTS ? FAULTS[item]() : item);
