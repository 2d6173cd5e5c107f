// Three owners' servers, each in a network namespace of its own: a lab with a pool, a department with Slurm, and a
// partner with HTCondor. They name each other in a ring, and the lab names both of the others.

import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { chmodSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { ask, readJson } from '@scansion/client/request';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startCondor } from '../support/condor-pool.ts';
import { gate, submitFrom } from '../support/gates.ts';
import { emptyPlace } from '../support/vitest.ts';

const ip = (line) => execFileSync('ip', line.split(' '));
const [lab, department, partner] = ['lab', 'department', 'partner'].map((name, at) =>
  Object.assign(emptyPlace({ onTestFinished: afterAll }), { name, address: `10.7.0.${at + 2}` }),
);
const ALL = [lab, department, partner];
const say = (place, ...args) => place.scansion(args).done;
const json = async (place, ...args) =>
  JSON.parse(await place.scansion(args.includes('--json') ? args : [...args, '--json']).output());
/** The test is on the switch, so it asks as another machine would. */
const show = async (place, id) => {
  const endpoint = { url: `https://${place.address}:7717`, token: place.token, ca: place.read('cert.pem') };
  return readJson(await ask(endpoint, { method: 'GET', steps: ['jobs', id] }));
};
const setLink = (place, state) => ip(`link set ${place.name} ${state}`);

function serve(place) {
  const flags = [
    '--host',
    '0.0.0.0',
    '--tls-cert',
    'cert.pem',
    '--tls-key',
    'key.pem',
    '--node-url',
    `https://${place.address}:7717`,
  ];
  return place.serve({ port: 7717, flags });
}

async function offer(owner, user, ...terms) {
  const token = await owner.scansion(['token', 'create', user.name, '--role', 'peer', ...terms]).output();
  const words = ['peer', 'add', owner.name, `https://${owner.address}:7717`, '--ca', owner.path('cert.pem')];
  await user.scansion(words, { env: { SCANSION_PEER_TOKEN: token } }).output();
}

async function startSlurm(place) {
  const shell = place.scansion([
    'try-slurm',
    '--cores',
    '4',
    '--',
    'sh',
    '-c',
    'echo "conf $SLURM_CONF"; exec sleep 900',
  ]);
  place.env.SLURM_CONF = (await shell.says(/(?<=conf )\S+(?=\n)/)).trim();
}

beforeAll(async () => {
  ip('link add switch type bridge');
  ip('address add 10.7.0.1/24 dev switch');
  ip('link set switch up');
  for (const place of ALL) {
    const { name, address } = place;
    ip(`netns add ${name}`);
    ip(`link add ${name} type veth peer name uplink netns ${name}`);
    ip(`link set ${name} master switch up`);
    for (const line of [`address add ${address}/24 dev uplink`, 'link set uplink up', 'link set lo up'])
      ip(`-n ${name} ${line}`);
    chmodSync(place.directory, 0o755);
    const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=${name} -addext subjectAltName=IP:${address} -keyout key.pem -out cert.pem`;
    await place.start('openssl', request.split(' ')).output();
    chmodSync(place.path('key.pem'), 0o644);
    place.prefix = ['nsenter', `--net=/run/netns/${name}`];
  }
  await Promise.all([startSlurm(department), startCondor(partner)]);
  await Promise.all(ALL.map(serve));
  await Promise.all([
    offer(department, lab, '--require', 'has(labels.rack2)', '--cores', '3'),
    offer(partner, lab),
    offer(partner, department),
    offer(lab, partner),
  ]);
  // Busy or not, it offers one core, and has a label that no other host has.
  lab.scansion(['agent', '--name', 'desk', '--cores', '1', '--label', 'site=lab']);
}, 180_000);

describe.concurrent('while all is well', { timeout: 240_000 }, () => {
  test('the offers show only what their owners chose', async ({ expect }) => {
    const peers = await json(lab, 'peer', 'list');
    expect(peers).toMatchObject(
      [
        {
          name: 'department',
          offer: { limit: { cores: 3 }, queues: [{ launcher: 'slurm', groups: [{ count: 1, cores: 4 }] }] },
        },
        { name: 'partner', offer: { limit: null, queues: [{ launcher: 'condor', groups: [{ cores: 16 }] }] } },
      ].sort((a, b) => peers.findIndex(({ name }) => name === a.name) - peers.findIndex(({ name }) => name === b.name)),
    );
    expect(JSON.stringify(peers)).not.toMatch(/node1|rack1|scn_/);
  });

  test('a job in another domain is live at home, with findings and working knobs', async ({ expect }) => {
    const id = await submitFrom(lab, [
      '--on',
      'department',
      '--cores',
      '1',
      '--',
      'sh',
      '-c',
      'yes 0.2 | xargs -P 2 -n 1 sleep',
    ]);
    await expect
      .poll(() => show(lab, id))
      .toMatchObject({
        ...{ state: 'running', pattern: 'farm', host: 'node2', connected: true },
        match: {
          chosen: 'node2',
          hosts: [{ name: 'node2' }],
          batch: { title: 'Slurm' },
          domains: { chosen: 'department' },
        },
        findings: expect.arrayContaining([expect.objectContaining({ id: 'too-few-workers' })]),
      });
    expect((await say(lab, 'tune', id, 'workers=4')).code).toBe(0);
    await expect.poll(async () => (await show(lab, id)).knobs[0]).toMatchObject({ name: 'workers', value: 4 });
    expect((await say(lab, 'show', id)).stdout).toMatch(/domain department +chosen.*\n.*node2 +chosen/);
    expect((await say(lab, 'cancel', id)).stdout).toContain('cancelled');
  });

  test('a job that may leave goes where it fits, with its files there and back', async ({ expect }) => {
    const bytes = randomBytes(3 << 20);
    writeFileSync(lab.path('input'), bytes);
    const job = [
      '--cores',
      '8',
      '--env',
      'TO=output',
      '--send',
      'input',
      '--fetch',
      'output',
      '--',
      'sh',
      '-c',
      'cp input $TO; echo copied; exit 6',
    ];
    const id = await submitFrom(lab, ['--on', 'any', ...job]);
    expect((await say(lab, 'wait', id)).code).toBe(6);
    expect(readFileSync(lab.path('output')).equals(bytes)).toBe(true);
    expect(await show(lab, id)).toMatchObject({
      directory: lab.directory,
      match: { chosen: 'slot1@localhost', domains: { chosen: 'partner' } },
    });
    expect((await say(lab, 'logs', id)).stdout).toBe('copied\n');
  });

  test("no more than an offer's cores run at a time, and the rest wait at home", async ({ expect }) => {
    const gates = [gate(lab), gate(lab)];
    const ids = [];
    for (const { command } of gates)
      ids.push(await submitFrom(lab, ['--on', 'department', '--cores', '2', ...command]));
    await expect.poll(gates[0].starts).toBe(1);
    await expect.poll(async () => (await show(lab, ids[1])).headline.text).toMatch(/3 cores on offer are taken/);
    expect(gates[1].starts()).toBe(0);
    for (const { open } of gates) open();
    expect((await say(lab, 'wait', ...ids)).code).toBe(0);
    expect((await say(lab, 'submit', '--on', 'department', '--cores', '4', '--', 'true')).stderr).toContain(
      '3 cores at most',
    );
  });

  test('a job goes one step round the ring, and no further', async ({ expect }) => {
    // Only the lab has such a host. The department reaches the lab only through the partner.
    const job = ['--on', 'any', '--name', 'ring', '--require', 'labels.site == "lab"', '--', 'true'];
    const id = await submitFrom(department, job);
    expect((await show(department, id)).match).toMatchObject({ outcome: 'never', domains: { chosen: null } });
    for (const place of [lab, partner]) expect(await json(place, 'jobs', 'ring')).toEqual([]);
    await expect
      .poll(
        async () =>
          (await json(partner, 'submit', '--dry-run', ...job.slice(0, -2), '--json', '--', 'true')).match.domains
            .chosen,
      )
      .toBe('lab');
  });

  test('a token crosses the network only under TLS', async ({ expect }) => {
    const add = (url, ...flags) =>
      lab.scansion(['peer', 'add', 'other', url, ...flags], { env: { SCANSION_PEER_TOKEN: 'scn_x' } }).done;
    expect((await add(`http://${partner.address}:7717`)).stderr).toContain('must be https');
    expect((await add(`https://${partner.address}:7717`)).stderr).toMatch(/certificate.*--ca/s);
    expect((await add(`https://${partner.address}:7717`, '--ca', partner.path('cert.pem'))).stderr).toContain(
      'does not take the token',
    );
    expect((await (await fetch(`http://${partner.address}:7717/healthz`)).json()).error.message).toContain(
      'only https',
    );
  });
});

describe('the job runs once, and its record arrives', () => {
  const kill = async (place) => {
    place.server.child.kill('SIGKILL');
    await place.server.exited;
  };
  const FAULTS = {
    'the link is cut': [() => setLink(department, 'down'), () => setLink(department, 'up')],
    'its home is killed': [() => kill(lab), () => serve(lab)],
    'the peer is killed': [() => kill(department), () => serve(department)],
  };

  test.for(Object.entries(FAULTS))('when %s', async ([fault, [strike, mend]]) => {
    const name = fault.replaceAll(' ', '-');
    const [running, sent] = [gate(lab, 3, `echo before; echo made >${name}`), gate(lab, 4)];
    const first = await submitFrom(lab, ['--on', 'department', '--name', name, '--fetch', name, ...running.command]);
    await expect.poll(() => show(lab, first)).toMatchObject({ state: 'running' });
    // The fault strikes this one on its way.
    const second = await submitFrom(lab, ['--on', 'department', ...sent.command]);
    await strike();
    running.open();
    await expect.poll(() => department.start('squeue', ['-h', '-n', name]).output()).toBe('');
    await mend();
    sent.open();
    expect([(await say(lab, 'wait', first)).code, (await say(lab, 'wait', second)).code]).toEqual([3, 4]);
    expect([running.starts(), sent.starts(), lab.read(name), (await say(lab, 'logs', first)).stdout]).toEqual([
      1,
      1,
      'made\n',
      'before\n',
    ]);
    await expect.poll(() => readdirSync(department.path('home/files/jobs'))).toEqual([]);
  });
});
