import type { Endpoint } from '@scansion/starter/dial';

/** What the command gives the agent: its files, its server and its user. */
export interface Surroundings {
  version: string;
  home: string;
  spoolDirectory: string;
  /** Node's arguments for a job's starter, and the script that runs a benchmark. */
  starterArguments: string[];
  benchmarkScript: string;
  /** Starts the home's server, if that is the one to use and it is not running. */
  ensureServer(): Promise<void>;
  /** Asked before each try, since a restarted server may have moved. */
  locate(): Endpoint | undefined;
  /** Sends the spools that outlived their starters. Never fails. */
  deliverLeftovers(endpoint: Endpoint): Promise<void>;
  tell(message: string): void;
  /** Settles when the user asks the agent to stop. */
  stopped: Promise<void>;
}
