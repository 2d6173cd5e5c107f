import type { ScriptNames } from './access/script-names.ts';
import type { SiteCheck } from './access/site.ts';
import type { Tokens } from './access/tokens.ts';
import type { HostWatch } from './host.ts';
import type { Catalogue } from './jobs/catalogue.ts';
import type { Control } from './jobs/control.ts';
import type { Transfers } from './jobs/files/transfers.ts';
import type { Ledger } from './jobs/ledger.ts';
import type { Links } from './jobs/links.ts';
import type { Sweeps } from './jobs/sweeps.ts';
import type { Launchers } from './launchers/launchers.ts';
import type { Guests } from './launchers/peer/guests.ts';
import type { PeerLauncher } from './launchers/peer/index.ts';
import type { Pool } from './launchers/pool/index.ts';
import type { Queue } from './launchers/queue.ts';
import type { Intake } from './limits/intake.ts';
import type { RateLimits } from './limits/rate-limits.ts';
import type { JobModels } from './needs/models.ts';
import type { OverviewCache } from './overview/overview-cache.ts';
import type { Presenting } from './presenting.ts';
import type { Drafts } from './rules/drafts.ts';
import type { Editing } from './rules/editing.ts';
import type { Standing } from './rules/standing.ts';
import type { Exports } from './share/exports.ts';
import type { Database } from './store/database.ts';
import type { Reader } from './store/transaction.ts';
import type { Upkeep } from './upkeep/upkeep.ts';

/** What the routes and the sockets work with. */
export interface Services {
  checkSite: SiteCheck;
  tokens: Tokens;
  scriptNames: ScriptNames;
  rateLimits: RateLimits;
  intake: Intake;
  host: HostWatch;
  ledger: Ledger;
  links: Links;
  catalogue: Catalogue;
  sweeps: Sweeps;
  control: Control;
  models: JobModels;
  launchers: Launchers;
  queue: Queue;
  /** The launcher that agents join. */
  pool: Pool;
  /** The launcher that sends jobs to other domains, and the jobs that those send here. */
  domains: PeerLauncher;
  guests: Guests;
  transfers: Transfers;
  database: Database;
  presenting: Presenting;
  overview: OverviewCache;
  rules: { editing: Editing; standing: Standing; drafts: Drafts };
  reader: Reader;
  storeFile: string;
  upkeep: Upkeep;
  exports: Exports;
  reportModule: string;
  /** Such as `/a/b`, or empty. */
  basePath: string;
  version: string;
  requestShutdown: () => void;
}
