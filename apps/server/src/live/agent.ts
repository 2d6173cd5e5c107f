// One agent's connection: load and benchmarks come up, launches go down.
import {
  type AgentToServer,
  LIMITS,
  messageOf,
  Refusal,
  type Reply,
  type ServerToAgent,
  type ServerToHost,
} from '@scansion/protocol';
import {
  agentVersionSchema,
  benchmarkReportSchema,
  directoriesAnswerSchema,
  inputsAnswerSchema,
  joinSchema,
  launchEndSchema,
  loadReportSchema,
  parse,
} from '@scansion/protocol/schemas';
import type { Socket } from 'socket.io';
import type { AgentLink } from '../launchers/pool/hosts.ts';
import { Allowance } from '../limits/allowance.ts';
import { log } from '../log.ts';
import type { Services } from '../services.ts';
import { asStored } from '../store/transaction.ts';
import { makeAnswering } from './answering.ts';

const ANSWER_MS = { ready: 3000, files: 3000, launch: 10_000 };
/** An agent that was away tells of all its ended jobs at once. */
const MOST_UNANSWERED = 1024;

async function heed(asked: Promise<Reply>): Promise<object> {
  const reply = await asked.catch(() => undefined);
  if (reply?.ok) return reply;
  if (typeof reply?.error?.message !== 'string') throw new Refusal('timeout', 'The agent did not answer.');
  throw new Refusal('conflict', reply.error.message.slice(0, LIMITS.textLength));
}

export function serveAgent(
  socket: Socket<AgentToServer, ServerToAgent & ServerToHost>,
  { pool, version }: Services,
): void {
  const { hosts, loads, dispatcher } = pool;
  let joinedAs: string | undefined;
  const part = (state: 'offline' | 'contact-lost') => joinedAs !== undefined && hosts.part(joinedAs, link, state);
  const link: AgentLink = {
    ready: () => heed(socket.timeout(ANSWER_MS.ready).emitWithAck('ready')),
    launch: (order) => heed(socket.timeout(ANSWER_MS.launch).emitWithAck('launch', order)),
    async directories(paths) {
      const answer = await heed(socket.timeout(ANSWER_MS.files).emitWithAck('directories', paths));
      const { problems } = parse(directoriesAnswerSchema, answer, 'The answer');
      if (problems.length === paths.length) return problems;
      throw new Refusal('bad-input', 'The agent did not answer for each directory.');
    },
    async inputs(command, directory) {
      const answer = await heed(socket.timeout(ANSWER_MS.files).emitWithAck('inputs', { command, directory }));
      return parse(inputsAnswerSchema, answer, 'The answer').inputs;
    },
    overhead: (cpuSeconds) => socket.emit('overhead', cpuSeconds),
    plan: (plan) => socket.emit('plan', plan),
    drop() {
      part('contact-lost');
      // Closing the transport makes the agent dial again.
      socket.conn.close(true);
    },
  };

  function ownName(): string {
    if (joinedAs !== undefined && hosts.link(joinedAs) === link) return joinedAs;
    throw new Refusal('conflict', 'Send "join" first, and wait for its answer.');
  }

  async function join(input: unknown) {
    const theirs = parse(agentVersionSchema, input, 'The join').version;
    if (theirs !== version) {
      const fix = `Install Scansion ${version} on the agent's machine, or upgrade the server.`;
      throw new Refusal('conflict', `This agent is version ${theirs}, and the server is ${version}. ${fix}`);
    }
    const joining = parse(joinSchema, input, 'The join');
    const name = asStored(joining.facts.name);
    part('contact-lost');
    joinedAs = name;
    const joined = hosts.join({ ...joining, facts: { ...joining.facts, name } }, link);
    if (hosts.link(name) === link) loads.add(name, joining.report);
    await joined;
    return {};
  }

  const reports = new Allowance(LIMITS.agentReportsPerSecond);
  /** For the messages that get no answer. Each is written to the store, and nothing waits for that. */
  const fromHost = (handle: (name: string, input: unknown) => void) => (input: unknown) => {
    if (!reports.take()) return link.drop();
    try {
      handle(ownName(), input);
    } catch (error) {
      log.warn({ host: joinedAs, cause: messageOf(error) }, "Refused an agent's report");
    }
  };

  const hearLoad = fromHost((name, input) => {
    const report = parse(loadReportSchema, input, 'The load');
    loads.add(name, report, hosts.get(name)?.load.cpu);
    hosts.hearLoad(name, report);
  });
  const hearBenchmarks = fromHost((name, input) => {
    hosts.hearBenchmarks(name, parse(benchmarkReportSchema, input, 'The benchmarks'));
  });
  async function ended(input: unknown) {
    await dispatcher.hearEnd(ownName(), parse(launchEndSchema, input, 'The end'));
    return {};
  }
  async function leave() {
    part('offline');
    return {};
  }

  const answering = makeAnswering(MOST_UNANSWERED);
  socket
    .on('join', answering(join))
    .on('load', hearLoad)
    .on('benchmarks', hearBenchmarks)
    .on('ended', answering(ended))
    .on(
      'echo',
      answering(async () => ({})),
    )
    .on('leave', (answer) => answering(leave)(undefined, answer))
    .on('disconnect', () => part('contact-lost'));
}
