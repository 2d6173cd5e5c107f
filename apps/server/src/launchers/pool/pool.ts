import type { Tokens } from '../../access/tokens.ts';
import type { Ledger } from '../../jobs/ledger.ts';
import type { Links } from '../../jobs/links.ts';
import type { JobModels } from '../../needs/models.ts';
import type { Database } from '../../store/database.ts';
import type { Site } from '../slurm/sbatch.ts';
import { Slurm } from '../slurm/slurm.ts';
import { Benchmarks } from './benchmarks.ts';
import { Board } from './board.ts';
import { Directories } from './directories.ts';
import { Dispatcher } from './dispatcher.ts';
import { Hosts } from './hosts.ts';
import { LoadLog } from './load-history.ts';
import { reportOwnCost } from './own-cost.ts';
import { Queue } from './queue.ts';

export type Pool = Awaited<ReturnType<typeof loadPool>>;

export async function loadPool(
  database: Database,
  ledger: Ledger,
  links: Links,
  models: JobModels,
  tokens: Tokens,
  site: Site,
) {
  const hosts = await Hosts.load(database);
  const board = new Board(ledger, hosts);
  const directories = new Directories(hosts, board);
  const benchmarks = await Benchmarks.load(database, hosts);
  const slurm = await Slurm.load({ database, ledger, links, tokens, site, announce: () => board.emit('changed') });
  reportOwnCost(ledger, hosts);
  return {
    slurm,
    hosts,
    board,
    benchmarks,
    loads: new LoadLog(database, hosts),
    dispatcher: new Dispatcher(ledger, links, hosts, board, directories),
    queue: new Queue({ reader: database, ledger, hosts, board, directories, models, benchmarks, slurm }),
  };
}
