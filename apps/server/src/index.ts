import type { Socket } from 'node:net';
import { ScriptNames } from './access/script-names.ts';
import { makeSiteCheck } from './access/site.ts';
import { Tokens } from './access/tokens.ts';
import { HostWatch } from './host.ts';
import { makeApp } from './http/app.ts';
import { stripBasePath } from './http/base-path.ts';
import { Catalogue } from './jobs/catalogue.ts';
import { Control } from './jobs/control.ts';
import { Transfers } from './jobs/files/transfers.ts';
import { Ledger } from './jobs/ledger.ts';
import { Links } from './jobs/links.ts';
import { probeJobs } from './jobs/probing.ts';
import { Rulebook } from './jobs/rulebook.ts';
import { watchForSilence } from './jobs/silence.ts';
import { steerJobs } from './jobs/steering.ts';
import { Sweeps } from './jobs/sweeps.ts';
import { Launchers, registerLaunchers } from './launchers/launchers.ts';
import { Guests } from './launchers/peer/guests.ts';
import type { PeerLauncher } from './launchers/peer/index.ts';
import type { Pool } from './launchers/pool/index.ts';
import { Queue } from './launchers/queue.ts';
import { retryIfShort } from './launchers/retry.ts';
import { createLimitedServer } from './limits/connections.ts';
import { Intake } from './limits/intake.ts';
import { RateLimits } from './limits/rate-limits.ts';
import { listen, originForOthers } from './listen.ts';
import { attachSockets } from './live/sockets.ts';
import { log } from './log.ts';
import { JobModels } from './needs/models.ts';
import { OverviewCache } from './overview/overview-cache.ts';
import { Presenting } from './presenting.ts';
import { Drafts } from './rules/drafts.ts';
import { Editing } from './rules/editing.ts';
import { Standing } from './rules/standing.ts';
import type { Services } from './services.ts';
import { Exports } from './share/exports.ts';
import type { Database } from './store/database.ts';
import { openStore } from './store/open.ts';
import { acceptTls, type Certificate, namesIn } from './tls.ts';
import type { Keeping } from './upkeep/retention.ts';
import { keepUp } from './upkeep/upkeep.ts';

export { keepFilesPrivate } from './access/umask.ts';
export { PortTaken } from './listen.ts';
export type { Keeping };

export interface ServerOptions {
  home: string;
  port: number;
  host: string;
  /** Names that the server answers to, besides localhost, addresses, `host` and this machine's name. */
  allowedHosts: string[];
  /** The path that browsers reach it under, such as `/a/b`. By default none. */
  basePath?: string | undefined;
  operatorToken: string;
  keeping: Keeping;
  /** Agents must have the same. */
  version: string;
  webDirectory: string;
  rulesDirectory: string;
  /** The built module that draws reports. */
  reportModule: string;
  /** The built command, which a cluster's nodes run. */
  commandPath: string;
  /** Where those nodes reach the server, if not by the address that it listens on. */
  nodeUrl?: string | undefined;
  /** With one, other machines must use https. */
  certificate?: Certificate | undefined;
  onShutdownRequest: () => void;
}

export interface RunningServer {
  port: number;
  /** Finishes the commits under way, then frees the port and the store. */
  close(): Promise<void>;
}

/** Throws a Refusal if it cannot start, with the code `conflict` when another server has this home. */
export async function startServer(options: ServerOptions): Promise<RunningServer> {
  const database = await openStore(options.home);
  const host = new HostWatch();
  let services: Services | undefined;
  try {
    services = await loadServices(database, host, options);
    return await serve(services, database, options);
  } catch (error) {
    services?.upkeep.stop();
    host.close();
    await database.close();
    throw error;
  }
}

async function loadServices(database: Database, host: HostWatch, options: ServerOptions): Promise<Services> {
  await registerLaunchers();
  const rulebook = await Rulebook.load(database, options.rulesDirectory, options.version);
  const ledger = await Ledger.load(database, { rulebook, afterAttempt: retryIfShort });
  const links = new Links();
  const models = new JobModels(database, ledger);
  const tokens = await Tokens.load(database, options.operatorToken);
  const transfers = new Transfers(options.home, ledger);
  const launchers = await Launchers.load({ database, ledger, links, tokens, transfers, site: options });
  const pool = launchers.named('pool') as Pool;
  const queue = new Queue({ reader: database, ledger, models, launchers, benchmarks: pool.benchmarks, transfers });
  const catalogue = new Catalogue(database, ledger, links, queue, rulebook);
  return {
    checkSite: makeSiteCheck(options.host, options.allowedHosts, namesIn(options.certificate)),
    tokens,
    scriptNames: await followScriptNames(database, ledger),
    rateLimits: new RateLimits(),
    intake: new Intake(),
    host,
    ledger,
    links,
    catalogue,
    sweeps: new Sweeps(database, catalogue),
    control: new Control(ledger, links),
    models,
    launchers,
    queue,
    pool,
    domains: launchers.named('peer') as PeerLauncher,
    guests: new Guests(ledger, launchers, queue),
    transfers,
    database,
    presenting: new Presenting(),
    overview: new OverviewCache(database, ledger, pool, host),
    rules: {
      editing: new Editing(database, rulebook),
      standing: new Standing(database, ledger, rulebook),
      drafts: new Drafts(database, catalogue, rulebook),
    },
    reader: database,
    storeFile: database.file,
    exports: await Exports.load(database, options.home),
    reportModule: options.reportModule,
    upkeep: keepUp(database, ledger, options.keeping, () => models.caughtUp()),
    basePath: options.basePath ?? '',
    version: options.version,
    requestShutdown: options.onShutdownRequest,
  };
}

async function followScriptNames(database: Database, ledger: Ledger): Promise<ScriptNames> {
  const names = await ScriptNames.load(database);
  // Before anything that tells viewers of the job.
  ledger.prependListener('changed', ({ id, moved, ended }) => {
    const job = moved && (ended ?? ledger.active(id))?.job;
    if (job) names.add(job);
  });
  return names;
}

async function serve(services: Services, database: Database, options: ServerOptions): Promise<RunningServer> {
  const http = createLimitedServer(makeApp(services, options.webDirectory));
  if (options.certificate) acceptTls(http, options.certificate);
  const io = attachSockets(http, services);
  stripBasePath(http, services.basePath);
  // `closeAllConnections` misses WebSockets, and a stopped starter would hold its own open for half a minute.
  const connections = new Set<Socket>();
  http.on('connection', (socket) => connections.add(socket.once('close', () => connections.delete(socket))));
  const port = await listen(http, options.host, options.port);
  // Running out of descriptors fails an accept, which must not end the server.
  http.on('error', (error) => log.error({ err: error }, 'Could not accept a connection'));
  const nodeUrl =
    options.nodeUrl ?? `${originForOthers(options.host, port, Boolean(options.certificate))}${services.basePath}`;
  for (const launcher of services.launchers.all)
    launcher.start?.({
      url: nodeUrl,
      ca: options.nodeUrl?.startsWith('https:') === false ? undefined : options.certificate?.cert,
    });
  void services.ledger.restoreAll();
  const stopWatching = watchForSilence(services.ledger, services.links);
  const stopSteering = steerJobs(services.ledger, services.control);
  const stopProbing = probeJobs(services.ledger, services.links);

  async function close(): Promise<void> {
    services.upkeep.stop();
    stopWatching();
    stopSteering();
    stopProbing();
    for (const launcher of services.launchers.all) launcher.close?.();
    services.host.close();
    services.transfers.close();
    const stopped = new Promise((resolve) => http.close(resolve));
    // Only the transports are closed: a client that is told to disconnect would never dial again.
    io.engine.close();
    for (const connection of connections) connection.destroy();
    await stopped;
    await services.ledger.close();
    await services.models.close();
    await services.pool.loads.drained();
    await database.close();
  }
  let closing: Promise<void> | undefined;
  return { port, close: () => (closing ??= close()) };
}
