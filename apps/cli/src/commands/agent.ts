import { isatty } from 'node:tty';
import type { AgentOptions } from '@scansion/agent';
import { deliverLeftovers, givenUrl, locateServer } from '@scansion/client/endpoint';
import { HOME, makeHome, SPOOL_DIRECTORY } from '@scansion/client/home';
import { BENCHMARK_SCRIPT, COMMAND_PATH, isLight, VERSION } from '@scansion/client/installation';
import { tell } from '@scansion/client/terminal';
import { messageOf, Refusal } from '@scansion/protocol';
import { ensureHomeServer } from '../autostart.ts';
import { loadStarter } from '../watching.ts';

interface AgentFlags extends Pick<AgentOptions, 'name' | 'cores' | 'cpus' | 'gpus'> {
  memory?: number;
  label?: Record<string, string>;
}

function hearStop(): Promise<void> {
  // Node undoes `nohup`, so a hangup counts only for an agent that writes to a terminal.
  const hangsUp = isatty(1) || isatty(2);
  return new Promise((resolve) => {
    process.on('SIGINT', resolve).on('SIGTERM', resolve);
    process.on('SIGHUP', () => hangsUp && resolve());
  });
}

/** A fault that comes back each second, such as a full disk, is told once. */
function surviveFaults(): void {
  let last = '';
  process.on('uncaughtException', (error) => {
    if (messageOf(error) !== last) tell(`The agent met a fault, and goes on: ${messageOf(error)}`);
    last = messageOf(error);
  });
}

export async function agent({ memory: memoryBytes, label: labels = {}, ...flags }: AgentFlags): Promise<never> {
  if (isLight())
    throw new Refusal(
      'unavailable',
      'This is the light starter, which lacks that command. Use a full installation of Scansion.',
    );
  await loadStarter('agent');
  // A bad address is refused before anything is made.
  givenUrl();
  makeHome();
  const { runAgent } = await import('@scansion/agent');
  surviveFaults();
  try {
    await runAgent(
      { ...flags, memoryBytes, labels },
      {
        version: VERSION,
        home: HOME,
        spoolDirectory: SPOOL_DIRECTORY,
        starterArguments: [COMMAND_PATH, 'launch'],
        benchmarkScript: BENCHMARK_SCRIPT,
        ensureServer: ensureHomeServer,
        locate: locateServer,
        deliverLeftovers,
        tell,
        stopped: hearStop(),
      },
    );
  } catch (error) {
    tell(error instanceof Refusal ? error.message : `The agent cannot run: ${messageOf(error)}`);
    process.exit(1);
  }
  // Its starters and timers would keep it waiting.
  process.exit(0);
}
