// A stand-in for the server, which lets a test say anything to a real agent and see all that comes back.
import { once } from 'node:events';
import { createServer } from 'node:http';
import {
  benchmarkReportSchema,
  frameSchema,
  helloSchema,
  joinSchema,
  launchEndSchema,
  loadReportSchema,
} from '@scansion/protocol/schemas';
import { Server } from 'socket.io';
import { expect } from 'vitest';
import { allowedCpus } from './cpus.ts';
import { emptyPlace } from './vitest.ts';

export const TOKEN = 'token-of-the-agent-under-test';
export const CPUS = allowedCpus();

class Rig {
  joins = [];
  loads = [];
  benchmarks = [];
  ends = [];
  hasLeft = false;
  /** By starter, its identity and frames. */
  starters = new Map();
  joinReply = { ok: true };
  answersEnds = true;
  hearsStarters = true;
  #orders = 0;

  constructor(place, io, url) {
    this.place = place;
    this.env = { SCANSION_URL: url, SCANSION_TOKEN: TOKEN, HOME: place.directory };
    const refusal = (code) => Object.assign(new Error(`Refused as ${code}.`), { data: { code } });
    io.of('/agents')
      .use((socket, next) => next(socket.handshake.auth.token === TOKEN ? undefined : refusal('unauthorized')))
      .on('connection', (socket) => this.#serveAgent(socket));
    io.of('/starters')
      .use((_socket, next) => next(this.hearsStarters ? undefined : refusal('unavailable')))
      .on('connection', (socket) => this.#serveStarter(socket));
  }

  startAgent = (flags = [], env = {}) =>
    this.place.scansion(['agent', '--name', 'lab/1', ...flags], { env: { ...this.env, ...env } });

  async joinAgent(flags) {
    const agent = this.startAgent(flags);
    await expect.poll(() => agent.stderr).toContain('Joined');
    return agent;
  }

  order(command, rest = {}) {
    const ids = { job: `job${++this.#orders}`, starter: `s${this.#orders}` };
    const limits = { cores: null, memoryBytes: null };
    return { ...ids, name: 'sent', command, labels: {}, directory: null, cores: 1, limits, auto: false, ...rest };
  }

  launch = async (order) => expect(await this.socket.emitWithAck('launch', order)).toEqual({ ok: true });

  /** Waits for the agent's word that the starter has gone. */
  async endOf({ starter }) {
    const find = () => this.ends.find((end) => end.starter === starter);
    await expect.poll(find).toBeDefined();
    const { identity, frames = [] } = this.starters.get(starter) ?? {};
    const output = frames.map((frame) => frame.output ?? '').join('');
    const events = frames.flatMap((frame) => frame.events ?? []);
    return { ...find(), identity, output, events, end: frames.at(-1)?.end };
  }

  async run(command, rest) {
    const order = this.order(command, rest);
    await this.launch(order);
    return this.endOf(order);
  }

  #serveAgent(socket) {
    socket.on('join', (join, answer) => {
      this.socket = socket;
      this.joins.push(joinSchema.parse(join));
      this.loads.push(join.report);
      answer(this.joinReply);
    });
    socket.on('load', (report) => this.loads.push(loadReportSchema.parse(report)));
    socket.on('benchmarks', (report) => this.benchmarks.push(benchmarkReportSchema.parse(report)));
    socket.on('echo', (_bytes, answer) => answer({ ok: true }));
    socket.on('ended', (end, answer) => {
      this.ends.push(launchEndSchema.parse(end));
      if (this.answersEnds) answer({ ok: true });
    });
    socket.on('leave', (answer) => {
      this.hasLeft = true;
      answer({ ok: true });
    });
  }

  #serveStarter(socket) {
    let frames = [];
    const take = ({ lines = [] }, answer) => {
      const lastSeq = () => frames.at(-1)?.seq ?? 0;
      for (const frame of lines.map((line) => frameSchema.parse(JSON.parse(line)))) {
        if (frame.seq > lastSeq()) frames.push(frame);
      }
      answer({ ok: true, lastSeq: lastSeq(), refused: [] });
    };
    socket.on('backlog', (backlog, answer) => take({ lines: backlog.frames.map(({ line }) => line) }, answer));
    socket.on('frames', take).on('hello', (hello, answer) => {
      frames = this.starters.get(hello.starter)?.frames ?? [];
      this.starters.set(hello.starter, { identity: helloSchema.parse(hello), frames });
      take(hello, answer);
    });
  }
}

export async function agentRig(context) {
  const http = createServer().listen(0, '127.0.0.1');
  const io = new Server(http);
  await once(http, 'listening');
  context.onTestFinished(() => io.close());
  return new Rig(emptyPlace(context), io, `http://127.0.0.1:${http.address().port}`);
}

/** A script that waits for a file in the test's folder, and ends with the test if that never comes. */
export const untilExists = (place, name) =>
  `while [ ! -e ${place.path(name)} ] && [ -d ${place.directory} ]; do sleep 0.05; done`;
