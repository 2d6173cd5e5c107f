// The commands that run the server and give access to it.
import type { Command } from 'commander';
import {
  collect,
  readBasePath,
  readChoice,
  readCount,
  readDays,
  readDiskSize,
  readName,
  readPort,
} from './arguments.ts';
import { JOB } from './help.ts';
import { addLinkCommands } from './link-commands.ts';

export function addServerCommands(program: Command): void {
  program.commandsGroup('Server:');
  program
    .command('demo')
    .description('tell the whole story on real jobs, in a few minutes; Ctrl-C removes all of it')
    .option('--loop', 'start again after each round')
    .action(async (options) => (await import('./commands/demo.ts')).demo(options));
  // The demo's own processes. They are no part of the public surface.
  program.command('demo-clear', { hidden: true }).action(async () => (await import('@scansion/demo/lock')).clearUp());
  program
    .command('demo-load <cpu>', { hidden: true })
    .action(async (cpu) => (await import('@scansion/demo/load')).keepCpuBusy(Number(cpu)));

  program
    .command('open')
    .description('print a link to the dashboard and open it, starting the server if need be')
    .argument('[job]', JOB, readName)
    .action(async (job) => (await import('./commands/open.ts')).open(job));

  program
    .command('serve')
    .description('run the server in the foreground')
    .option('--port <port>', 'the port (default: the last one used, else 7717, else any free one)', readPort)
    .option('--host <address>', 'the address to listen on; 0.0.0.0 lets other machines in', '127.0.0.1')
    .option('--allow-host <name>', 'another name that browsers reach it by; may be repeated', collect)
    .option('--node-url <url>', "where a batch system's hosts reach it (default: the address that it listens on)")
    .option('--tls-cert <file>', 'a certificate, with its chain, in PEM; other machines must then use https')
    .option('--tls-key <file>', "the certificate's key, in PEM")
    .option('--base-path <path>', 'the path that a proxy serves it under, such as /scansion', readBasePath)
    .option('--keep-days <days>', 'downsample a run this long after its end (default: as last time, else 30)', readDays)
    .option(
      '--max-disk <size>',
      'past this, downsample and then remove the oldest runs (default: as last time, else 10G)',
      readDiskSize,
    )
    .action(async (options) => (await import('./commands/serve.ts')).serve(options));

  program
    .command('backup')
    .description('copy the whole store of a running server to one file')
    .argument('<file>', 'to restore it, put it in an empty SCANSION_HOME as scansion.duckdb')
    .action(async (file) => (await import('./commands/share.ts')).backup(file));

  program
    .command('stop')
    .description('stop the server; jobs run on, and report when it is back')
    .action(async () => (await import('./commands/stop.ts')).stop());

  addLinkCommands(program);

  const token = program.command('token').description('create, list and revoke access tokens');
  token
    .command('create')
    .description('make a token and print it, this once')
    .argument('<name>', 'who or what holds it; actions are recorded under this name', readName)
    .option(
      '--role <role>',
      'operator, viewer (changes nothing), runner (reports its own jobs), agent, or peer (another server, which submits)',
      readChoice(['operator', 'viewer', 'runner', 'agent', 'peer']),
      'viewer',
    )
    .option('--require <expression>', 'for a peer: offer only the hosts that satisfy this; may be repeated', collect)
    .option('--cores <count>', 'for a peer: the most cores that its jobs may have at a time', readCount)
    .action(async (name, options) => (await import('./commands/token.ts')).createToken(name, options));
  token
    .command('list')
    .description('list names and roles')
    .option('--json', 'print an array of tokens')
    .action(async (options) => (await import('./commands/token.ts')).listTokens(options));
  token
    .command('revoke')
    .description('end a token, with its links and sign-ins')
    .argument('<name>', "the token's name")
    .action(async (name) => (await import('./commands/token.ts')).revokeToken(name));
}
