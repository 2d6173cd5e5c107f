import { call } from '@scansion/client/api';
import { locateServer } from '@scansion/client/endpoint';
import { columns, print, printJson, tell } from '@scansion/client/terminal';

export async function createToken(name: string, role: string): Promise<void> {
  const { token } = await call('POST', ['tokens'], { name, role });
  print(token);
  const signsIn = role === 'viewer' || role === 'operator';
  const use = signsIn ? `Sign in with it at ${locateServer()?.url}` : 'Give it as SCANSION_TOKEN';
  tell(`This ${role} token is shown only once. ${use}`);
}

export async function listTokens(options: { json?: boolean }): Promise<void> {
  const { tokens } = await call('GET', ['tokens']);
  if (options.json) return printJson(tokens);
  if (tokens.length === 0) return print("Only this home's own token exists. Add one with: scansion token create NAME");
  const rows = tokens.map(({ name, role, createdAt }) => [name, role, new Date(createdAt).toISOString().slice(0, 10)]);
  print(...columns([['NAME', 'ROLE', 'CREATED'], ...rows]));
}

export async function revokeToken(name: string): Promise<void> {
  await call('DELETE', ['tokens', name]);
  print(`Revoked ${name}.`);
}
