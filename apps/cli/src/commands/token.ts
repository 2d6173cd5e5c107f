import { call } from '@scansion/client/api';
import { locateServer } from '@scansion/client/endpoint';
import { columns, print, printJson, tell } from '@scansion/client/terminal';
import { formatCount, type OfferTerms } from '@scansion/protocol';

function describeOffer({ require, cores }: OfferTerms): string {
  const hosts = require.length > 0 ? `hosts where ${require.join(' && ')}` : 'every host';
  return cores === null ? hosts : `${formatCount(cores, 'core')} at a time, on ${hosts}`;
}

export async function createToken(
  name: string,
  { role, require, cores }: { role: string } & Partial<OfferTerms>,
): Promise<void> {
  const offer = require || cores ? { require, cores } : undefined;
  const { token } = await call('POST', ['tokens'], { name, role, offer });
  print(token);
  if (role === 'peer') {
    const terms = describeOffer({ require: require ?? [], cores: cores ?? null });
    tell(
      `This peer token is shown only once. It offers ${terms}. Its holder gives it to \`scansion peer add\` as SCANSION_PEER_TOKEN.`,
    );
    return tell(
      "Its jobs run as the agents' users, and under a batch system as this server's user, and can read what those can.",
    );
  }
  const signsIn = role === 'viewer' || role === 'operator';
  const use = signsIn ? `Sign in with it at ${locateServer()?.url}` : 'Give it as SCANSION_TOKEN';
  tell(`This ${role} token is shown only once. ${use}`);
}

export async function listTokens(options: { json?: boolean }): Promise<void> {
  const { tokens } = await call('GET', ['tokens']);
  if (options.json) return printJson(tokens);
  if (tokens.length === 0) return print("Only this home's own token exists. Add one with: scansion token create NAME");
  const rows = tokens.map(({ name, role, createdAt, offer }) => [
    name,
    role,
    new Date(createdAt).toISOString().slice(0, 10),
    offer ? describeOffer(offer) : '',
  ]);
  print(...columns([['NAME', 'ROLE', 'CREATED', tokens.some(({ offer }) => offer) ? 'OFFERS' : ''], ...rows]));
}

export async function revokeToken(name: string): Promise<void> {
  await call('DELETE', ['tokens', name]);
  print(`Revoked ${name}.`);
}
