// One inspector connection to the main thread, and through it to each worker.
const { Session } = require('node:inspector');
const { setImmediate: nextTurn } = require('node:timers/promises');

/**
 * @typedef {object} Target One of the job's JavaScript threads.
 * @property {number} threadId Node's id, which is 0 for the main thread.
 * @property {(method: string, params?: object) => Promise<unknown>} call Gives undefined if the thread has gone.
 */

/** @type {(onTarget: (target: Target) => void) => { attached: Promise<unknown>, disconnect(): Promise<void> }} */
function connect(onTarget) {
  const session = new Session();
  /** @type {Map<number, { sessionId: string, resolve(result?: unknown): void }>} */
  const waiting = new Map();
  const gone = new Set();
  let lastId = 0;
  /** @type {Target['call']} */
  const callMain = (method, params) =>
    new Promise((resolve) => session.post(method, params, (_error, result) => resolve(result))).catch(() => {});

  session.on('NodeWorker.attachedToWorker', ({ params: { sessionId, workerInfo } }) => {
    /** @type {Target['call']} */
    const call = (method, params) =>
      new Promise((resolve) => {
        if (gone.has(sessionId)) return resolve(undefined);
        waiting.set(++lastId, { sessionId, resolve });
        const message = JSON.stringify({ id: lastId, method, params });
        void callMain('NodeWorker.sendMessageToWorker', { sessionId, message });
      });
    onTarget({ threadId: Number(/worker (\d+)/i.exec(workerInfo.title)?.[1] ?? -1), call });
  });
  session.on('NodeWorker.receivedMessageFromWorker', ({ params }) => {
    const { id, result } = JSON.parse(params.message);
    waiting.get(id)?.resolve(result);
    waiting.delete(id);
  });
  session.on('NodeWorker.detachedFromWorker', ({ params }) => {
    gone.add(params.sessionId);
    for (const { sessionId, resolve } of waiting.values()) if (sessionId === params.sessionId) resolve();
  });
  session.connectToMainThread();
  const attached = callMain('NodeWorker.enable', { waitForDebuggerOnStart: false });
  onTarget({ threadId: 0, call: callMain });
  // Node may abort if a session is closed from within one of its own callbacks.
  return { attached, disconnect: () => nextTurn().then(() => session.disconnect()) };
}

module.exports = { connect };
