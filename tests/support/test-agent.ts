// A client that plays an agent, and the starters that it launches.
import { AGENTS_NAMESPACE, unwrap } from '@scansion/protocol';
import { expect } from 'vitest';
import { connected, TOKEN } from './in-process.ts';

export const GiB = 2 ** 30;

const reportOf = (cpu) => ({
  load: { cpu, poolCpu: 0, memory: 0.1, memoryAvailableBytes: 64 * GiB, disk: 0, networkBytesPerSecond: 0 },
  state: cpu >= 0.5 ? 'busy' : 'idle',
  samples: [[0, cpu, cpu, 0]],
  counts: { samples: 1, sent: 1 },
});

export class TestAgent {
  orders = [];
  plans = [];
  /** While false it answers nothing, as over a cut link. */
  answers = true;
  /** The directories that its host lacks. */
  lacks = new Set();
  /** What it says of the files that any command names. */
  inputs = undefined;
  overheadSeconds = 0;

  static async join(server, name, { agent = name, token = TOKEN, version = '1.0.0', ...facts } = {}) {
    const joined = new TestAgent();
    const socket = await connected(server.dial(AGENTS_NAMESPACE, { auth: { token } }));
    Object.assign(joined, { server, socket, name, token });
    socket.on('ready', (answer) => joined.answers && answer({ ok: true }));
    socket.on('directories', (paths, answer) => {
      const problems = paths.map((path) => (joined.lacks.has(path) ? 'no such file or directory' : null));
      if (joined.answers) answer({ ok: true, problems });
    });
    socket.on('inputs', (_job, answer) => joined.answers && answer({ ok: true, inputs: joined.inputs }));
    socket.on('overhead', (cpuSeconds) => (joined.overheadSeconds += cpuSeconds));
    socket.on('plan', (plan) => joined.plans.push(plan));
    socket.on('launch', (order, answer) => joined.orders.push(order) && answer({ ok: true }));
    const machine = { name, machine: 'box', arch: 'x86_64', processor: '', cpus: '0-3', labels: {} };
    const offer = { cores: 4, memoryBytes: 8 * GiB, enforces: { memory: true, cores: false } };
    const benchmarks = { results: [], running: null, due: [] };
    const join = { version, agent, facts: { ...machine, ...offer, ...facts }, report: reportOf(0), benchmarks };
    unwrap(await socket.emitWithAck('join', join));
    return joined;
  }

  load(cpu) {
    this.socket.emit('load', reportOf(cpu));
  }

  async order(index = 0) {
    await expect.poll(() => this.orders.length).toBeGreaterThan(index);
    return this.orders[index];
  }

  async start(index = 0) {
    const { job, starter, name, command } = await this.order(index);
    return this.server.starter({ job, starter, name, command, host: this.name }, this.token);
  }
}
