import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { allowedCpus, loadCpu, pinOwnProcesses } from '../support/cpus.ts';
import { test } from '../support/playwright.ts';
import { need } from '../support/programs.ts';

/** What the browser itself logs when the server refuses a request. */
const REFUSED = /status of 40[019]/;
const WAITER = `sh -c 'echo started >> starts; until [ -e finish ]; do sleep 0.2; done'`;

test.beforeEach(() => {
  need(test.info(), 'taskset', 'util-linux');
});

test('a job avoids the host that its owner loads, says why, and outlives its agent @alone', async ({
  page,
  scansion,
  poolPages: pool,
  jobPage,
}) => {
  const cpus = allowedCpus();
  test.skip(cpus.length < 2, 'Two agents need a CPU each.');
  test.slow();
  const [deskCpu = 0, spareCpu = 1] = cpus.slice(-2);
  let stopLoad = () => {};
  pinOwnProcesses([deskCpu]);
  try {
    await page.goto(scansion.link);
    await pool.open('Hosts');
    await expect(page.getByText('scansion agent')).toBeVisible();
    const invitation = await pool.invite();
    scansion.agent('desk', deskCpu, invitation);
    const spare = scansion.agent('spare', spareCpu, invitation);

    await test.step('both join with the copied command, and are idle', async () => {
      await expect(pool.items('link')).toHaveText([/desk.*B\/s/, /spare.*B\/s/], { timeout: 120_000 });
      await expect(pool.answer('Pool')).toHaveText('Both hosts are idle, with 2 cores free.', { timeout: 120_000 });
    });

    await test.step('outside load turns one busy', async () => {
      stopLoad = loadCpu(deskCpu);
      await expect(pool.host('desk')).toContainText(/Busy.*Owner(9\d|100)%/);
      await expect(pool.host('spare')).toContainText('Idle');
      await expect(pool.panel('Host desk')).toContainText(/\d+% of reports saved/);
    });

    await test.step('a job from the form goes to the other, and its page says why', async () => {
      await pool.open('Submit');
      await pool.field('Command').fill(WAITER);
      await pool.field('Name').fill('waiter');
      await pool.field('Directory').fill(scansion.directory);
      await expect(pool.answer('Dry run')).toHaveText('It would start now on spare.');
      await pool.button('Submit the job').click();
      await expect(jobPage.header).toContainText(/waiter.*Running/);
      stopLoad();
      await expect(jobPage.panel('Placement')).toContainText(/spare is the only host.*desk is busy with its owner/);
      await jobPage.link('How it was chosen').click();
      await expect(pool.items('Ranking')).toHaveText([/spare.*Chosen.*speed.*idleness/]);
      await expect(pool.items('Ruled out')).toHaveText([/desk.*Busy now.*owner.*\d+%/]);
      await jobPage.expectSoundLooks();
    });

    await test.step('its agent is killed and comes back', async () => {
      await pool.open('Hosts');
      spare.child.kill('SIGKILL');
      await expect(pool.host('spare')).toContainText(/Contact lost.*heard.*waiter/);
      await expect(pool.answer('Pool')).toContainText('spare is out of contact');
      await pool.expectSoundLooks();
      scansion.agent('spare', spareCpu, invitation);
      await expect(pool.host('spare')).toContainText(/(Idle|Busy).*waiter/);
    });

    await test.step('the job ends, and ran once', async () => {
      writeFileSync(join(scansion.directory, 'finish'), '');
      await expect(pool.host('spare')).not.toContainText('waiter');
      await pool.open('Matches');
      await expect(pool.panel('Placed').getByRole('listitem')).toHaveText([/waiter.*spare.*Succeeded/]);
      expect(readFileSync(join(scansion.directory, 'starts'), 'utf8')).toBe('started\n');
    });
  } finally {
    stopLoad();
    pinOwnProcesses(cpus);
  }
});

test('a job that never fits is explained and cancelled, and a host is drained and forgotten', async ({
  page,
  scansion,
  poolPages: pool,
  jobPage,
  homePage,
  consoleErrors,
}) => {
  const name = '<img src=x> mesh';
  const agent = scansion.agent('small', allowedCpus()[0] ?? 0);
  consoleErrors.allow(REFUSED);
  await page.goto(scansion.link);
  await pool.open('Matches');
  await expect(page.getByText('scansion submit -- ')).toBeVisible();

  await test.step('a refusal stands at its field, and nothing typed is lost', async () => {
    await pool.open('Submit');
    await pool.field('Command').fill('sleep 300');
    await pool.field('Name').fill(name);
    await pool.field('Memory').fill('plenty');
    await pool.button('Submit the job').click();
    await expect(pool.refusal).toContainText('plenty');
    await expect(pool.field('Memory')).toBeFocused();

    await pool.panel('Submit a job').getByText('Job file').click();
    await pool.field('Job file').fill('command: sleep 300\ncpus: 2');
    await expect(pool.refusal).toContainText(/job\.yaml.*2.*cores/s);
    await page.goBack();
    await expect(pool.field('Name')).toHaveValue(name);
    await pool.field('Memory').fill('64G');
    await expect(pool.field('Memory')).toHaveAccessibleDescription('Read as 64 GiB.');
    await expect(pool.items('Ruled out')).toHaveText([/small.*Never fits.*offers 1 GiB.*needs 64 GiB/]);
    await pool.expectSoundLooks();
    await pool.button('Submit the job').click();
  });

  await test.step('it waits, and every screen says why', async () => {
    await expect(jobPage.headline).toContainText('can ever run');
    await expect(jobPage.panel('Needs').getByRole('row', { name: 'Memory' })).toContainText('64 GiB');
    await pool.open('Overview');
    await homePage.stateFilter.selectOption('Queued');
    await expect(homePage.panel('Jobs')).toContainText(/mesh.*Queued.*can ever run/);
    await pool.open('Matches');
    await expect(pool.panel('Waiting')).toContainText(`${name}Never fits`);
    await pool.button(/^Large enough/).press('Enter');
    await expect(page).toHaveURL(/out=size/);
    await expect(pool.items('Ruled out')).toHaveCount(1);
    await pool.expectSoundLooks();
  });

  await test.step('a viewer can change none of it', async () => {
    await page.evaluate(() => localStorage.clear());
    await page.goto(`${scansion.url}/hosts?add=host`);
    await pool.signIn((await scansion.output('token', 'create', 'wall', '--role', 'viewer')).trim());
    await expect(pool.panel('Host small')).toBeVisible();
    await expect(pool.button(/Add a host|Make the command|Drain|again/)).toHaveCount(0);
    await expect(jobPage.link('Submit')).toHaveCount(0);
    await page.goto(`${scansion.url}/submit`);
    await expect(page.getByRole('heading')).toHaveText('Only an operator can submit jobs');
  });

  await test.step('an operator can', async () => {
    await page.goto(scansion.link);
    await homePage.jobNames.click();
    await jobPage.button('Cancel').click();
    await jobPage.button('Cancel the job').click();
    await expect(jobPage.header).toContainText('Cancelled');

    await pool.open('Hosts');
    await pool.panel('Idleness').getByText('1 min', { exact: true }).click();
    await expect(page).toHaveURL(/seconds=60/);
    const cursor = pool.panel('Idleness').getByRole('slider');
    await expect(cursor).toHaveAttribute('aria-valuemin', '-60');
    await cursor.press('ArrowLeft');
    await expect(cursor).toHaveAttribute('aria-valuetext', /^1 s ago: small \d+%/);
    await pool.button('Drain').click();
    await expect(pool.host('small')).toContainText('Draining');
    await pool.button('Undrain').click();
    await expect(pool.host('small')).not.toContainText('Draining');
    agent.child.kill();
    await expect(pool.host('small')).toContainText('Offline');
    await pool.button('Forget').click();
    await pool.button('Forget the host').click();
    await expect(page.getByRole('heading', { name: 'No hosts yet' })).toBeVisible();
  });
});
