import { expect, test } from 'vitest';
import { aHost, aJob, GiB } from '../match/fixtures.ts';
import { chooseDomain, hasMoved, summariseDomain } from './index.ts';

const MiB = 2 ** 20;
const full = { jobs: [{ id: 'x', name: 'x', cores: 4, memoryBytes: GiB }] };
const offerOf = (hosts, waitingCores = 0, limit = null) =>
  summariseDomain(
    [
      {
        launcher: 'pool',
        hosts: hosts.map((sketch, at) => aHost(`h${at}`, sketch)),
        waitingCores,
        typicalSeconds: null,
      },
    ],
    limit,
  );
const home = (...hosts) => ({ name: 'home', offer: offerOf(hosts), sentCores: 0, link: null });
const far = (hosts, more = {}) => ({
  name: 'far',
  offer: offerOf(hosts),
  sentCores: 0,
  link: { bytesPerSecond: MiB, roundTripSeconds: 0 },
  ...more,
});
const [slow, fast] = [{ micro: { float: 1e9 } }, { micro: { float: 3e9 } }];

test.for([
  ['equal domains', {}, [home({}), far([{}])], 'home', /stays here/],
  ['a faster peer', {}, [home(slow), far([fast])], 'far', /faster or more idle/],
  [
    'a faster peer, and files that take longer than that gains',
    { sentBytes: 100 * MiB },
    [home(slow), far([fast])],
    'home',
    /files take less time/,
  ],
  ['a full home', { cores: 4 }, [home(full), far([{}])], 'far', /queue is shorter/],
  [
    'a full home, and a peer with a longer queue',
    { cores: 4 },
    [home(full), far([], { offer: offerOf([full], 40) })],
    'home',
    /queue is shorter/,
  ],
  [
    'a peer whose room our other jobs are about to take',
    { cores: 4 },
    [home(slow), far([{ micro: { float: 1.5e9 } }], { sentCores: 4 })],
    'home',
    /queue/,
  ],
  ['a home whose owners are at work', {}, [home({ state: 'busy', load: { cpu: 0.9 } }), far([{}])], 'far', /queue/],
  [
    'a label that only the peer has',
    { require: ['has(labels.ib)'] },
    [home({}), far([{ labels: { ib: 'yes' } }])],
    'far',
    /this server has too few hosts/,
  ],
  ['a size that nobody has', { cores: 9 }, [home({}), far([{}])], null, /has no host with 9 cores/],
  ['a peer that is out of touch', { cores: 4 }, [home(full), far([], { offer: null })], 'home', /far is out of touch/],
  [
    'an offer that is used up',
    {},
    [far([], { offer: offerOf([{}], 0, { cores: 2, freeCores: 0 }) })],
    null,
    /far's 2 cores on offer are taken/,
  ],
])('with %s', ([, { sentBytes = 0, ...sketch }, candidates, chosen, summary]) => {
  const choice = chooseDomain({ ...aJob('job', sketch), sentBytes }, candidates, 0.5, 0);
  expect(choice).toMatchObject({ chosen, summary: expect.stringMatching(summary) });
});

test('peers that are as good share the jobs by their free cores', () => {
  const candidates = [far([{}], { name: 'small' }), far(Array(9).fill({}), { name: 'large' })];
  const chosen = Array.from(
    { length: 100 },
    (_, at) => chooseDomain({ ...aJob('job'), sentBytes: 0 }, candidates, at / 100, 0).chosen,
  );
  expect(chosen.filter((name) => name === 'small')).toHaveLength(12);
});

test('an offer names no host, grows with the kinds of host, and is sent again only for a change that matters', () => {
  const pool = (taken) =>
    offerOf(Array.from({ length: 1000 }, (_, at) => ({ ...(at % 2 ? slow : fast), ...(at < taken && full) })));
  expect(pool(0).queues[0].groups).toMatchObject([{ count: 500 }, { count: 500 }]);
  expect(JSON.stringify(pool(0))).not.toContain('h1');
  expect(
    [
      [0, 50],
      [0, 150],
      [999, 1000],
    ].map(([before, now]) => hasMoved(pool(before), pool(now))),
  ).toEqual([false, true, true]);
});
