// What a task's copy of the SDK shares with the code that runs the task, which is another bundle on the same thread.

/**
 * @typedef {{ count: number, seconds: number, open: number, atMs: number }} Tally
 * @typedef {'counters' | 'regions'} TallyKind
 * @typedef {{ tallies: [TallyKind, string, number, number][], phases: string[] }} Notes
 * @typedef {object} Realm
 * @property {boolean} inWorker Whether this thread is one of a skeleton's.
 * @property {WeakMap<object, readonly object[]>} transfers
 * @property {Map<string, Tally>} counters
 * @property {Map<string, Tally>} regions
 * @property {string[]} phases
 */

const KEY = Symbol.for('scansion.skeletons.1');
const globals = /** @type {{ [KEY]?: Realm }} */ (globalThis);
globals[KEY] ??= { inWorker: false, transfers: new WeakMap(), counters: new Map(), regions: new Map(), phases: [] };
export const realm = globals[KEY];

/** Two series for each region and one for each counter stay within the 500 that TDP takes. */
const MOST_TALLIES = 150;

/** @param {TallyKind} kind @param {string} name @returns {Tally} */
export function tallyOf(kind, name) {
  const tally = realm[kind].get(name) ?? { count: 0, seconds: 0, open: 0, atMs: 0 };
  if (realm[kind].size < MOST_TALLIES) realm[kind].set(name, tally);
  return tally;
}

/** Adds the time of the calls under way, so that a long one shows before it ends. @param {Tally} tally */
export function advance(tally) {
  const nowMs = performance.now();
  tally.seconds += (tally.open * (nowMs - tally.atMs)) / 1000;
  tally.atMs = nowMs;
}

/** What was counted since the last call. @returns {Notes} */
export function takeNotes() {
  /** @type {Notes} */
  const notes = { tallies: [], phases: realm.phases.splice(0) };
  for (const kind of /** @type {const} */ (['counters', 'regions'])) {
    for (const [name, tally] of realm[kind]) {
      advance(tally);
      notes.tallies.push([kind, name, tally.count, tally.seconds]);
      tally.count = tally.seconds = 0;
    }
  }
  return notes;
}

/** The parts of these values that were marked to move. @param {unknown[]} values */
export function transferList(values) {
  const parts = new Set();
  for (const value of values) {
    if (typeof value !== 'object' || value === null) continue;
    for (const part of realm.transfers.get(value) ?? []) parts.add(part);
  }
  return [...parts];
}

/** Which value made a message fail. It spends their transfers, as the run is over. @param {unknown[]} values */
export function findUncloneable(values) {
  const position = values.findIndex((value) => {
    try {
      structuredClone(value, { transfer: transferList([value]) });
      return false;
    } catch {
      return true;
    }
  });
  return Math.max(0, position);
}
