// Which links sign their reader in, and how they are ended.
import { expect, test } from 'vitest';
import { need } from '../support/programs.ts';
import { emptyPlace, servedPlace } from '../support/vitest.ts';

const place = servedPlace();
const linksIn = (text: string) => text.match(/http:\/\/\S+/g) ?? [];
const signsIn = async (link: string) =>
  Boolean((await fetch(link, { redirect: 'manual' })).headers.get('location')?.includes('#sign-in='));

async function inTerminal(context, line: string, env = {}) {
  need(context, 'script', 'bsdutils');
  const { stdout } = await place.start('script', ['-qec', line, '/dev/null'], { env: { CI: '', ...env } }).done;
  return linksIn(stdout);
}

const COMMANDS = {
  run: '$S run -- true',
  attach: 'sleep 100 & $S attach $! 2>&1 | { head -n 1; kill $!; cat; }',
  import: '$S run --quiet --record r.scansion -- true; $S import r.scansion',
};

test.concurrent.for(Object.keys(COMMANDS))('%s writes a ticket to no pipe', async (name) => {
  const { stdout, stderr } = await place.bash(COMMANDS[name]).done;
  expect(linksIn(stdout + stderr)).toEqual([expect.stringMatching(/^http:[^?]+\/jobs\/\w+$/)]);
});

test.concurrent('a link has a ticket if the stream that it goes to is a terminal', async (context) => {
  const links = await inTerminal(context, '$S run -- true >/dev/null');
  expect(await Promise.all(links.map(signsIn))).toEqual([true, true]);
  await inTerminal(context, '$S run -- true 2>errors');
  expect(await Promise.all(linksIn(place.read('errors')).map(signsIn))).toEqual([false]);
});

test.concurrent.for([{ CI: 'true' }, { SLURM_JOB_ID: '17' }])('a terminal under %o is a log', async (env, context) => {
  const links = await inTerminal(context, '$S run -- true', env);
  expect(await Promise.all(links.map(signsIn))).toEqual([false, false]);
});

test.concurrent('serve writes a ticket to a terminal, and not to a journal', async (context) => {
  need(context, 'script', 'bsdutils');
  const own = emptyPlace(context);
  const piped = await own.serve();
  expect(piped.stdout).toBe(`${own.url}/\n`);
  await own.scansion(['stop']).done;
  const shown = own.start('script', ['-qec', '$S serve --port 0', '/dev/null'], { env: { CI: '' } });
  await context.expect.poll(() => shown.stdout).toMatch(/http:\S+\s/);
  expect(await signsIn(linksIn(shown.stdout)[0])).toBe(true);
});

test.concurrent('open, which is there to sign in, gives its ticket to a pipe too', async () => {
  expect(await signsIn((await place.scansion(['open']).done).stdout.trim())).toBe(true);
});

/** As the dashboard does. The commands make no such names. */
async function create(kind: string, name: string): Promise<string> {
  const made = await place.post(`/${kind}s`, kind === 'link' ? { name } : { name, role: 'viewer' });
  return made.token ?? made.path.split('token=')[1];
}

test.concurrent.for([
  ['link', '..'],
  ['token', '.'],
  ['token', '=..'],
])('a %s named %s is revoked', async ([kind, name]) => {
  const token = await create(kind, name);
  const link = `${place.url}/?token=${token}`;
  expect(await signsIn(link)).toBe(true);
  expect(await place.scansion([kind, 'revoke', name]).done).toMatchObject({ code: 0, stdout: `Revoked ${name}.\n` });
  expect(await signsIn(link)).toBe(false);
});
