// The commands that make other servers places to run.
import type { Command } from 'commander';
import { examples } from './help.ts';

export function addPeerCommands(program: Command): void {
  const load = () => import('./commands/peer.ts');
  const peer = program.command('peer').description('add, list and remove the servers that jobs may be sent to');
  peer
    .command('add')
    .description("use another server's offer; the token comes from SCANSION_PEER_TOKEN")
    .argument('<name>', 'what --on calls it')
    .argument('<url>', 'its address, which beyond loopback must be https')
    .option('--ca <file>', "its certificate or that of its authority, if this server's machine does not trust it")
    .addHelpText('after', examples('SCANSION_PEER_TOKEN=… scansion peer add physics https://head.example.org:7717'))
    .action(async (name, url, options) => (await load()).addPeer(name, url, options));
  peer
    .command('list')
    .description('list the peers, with what each offers')
    .option('--json', 'print an array of peers')
    .action(async (options) => (await load()).listPeers(options));
  peer
    .command('remove')
    .description('send a peer no more jobs')
    .argument('<name>', "the peer's name")
    .action(async (name) => (await load()).removePeer(name));
}
