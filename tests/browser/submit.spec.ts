import { expect } from '@playwright/test';
import { allowedCpus } from '../support/cpus.ts';
import { test } from '../support/playwright.ts';
import { need } from '../support/programs.ts';

test('clicks on Submit queue one job, also while its page is still to come', async ({
  page,
  scansion,
  poolPages: pool,
  jobPage,
}) => {
  await page.goto(scansion.link);
  await pool.open('Submit');
  await pool.field('Command').fill('sleep 300');
  await expect(pool.answer('Dry run')).toHaveText('It would wait in the queue.');
  await pool.button('Submit the job').evaluate(async (button: HTMLButtonElement) => {
    while (button.isConnected) {
      button.click();
      button.form?.requestSubmit();
      await new Promise((resolve) => setTimeout(resolve));
    }
  });
  await expect(jobPage.header).toContainText('Queued');
  expect(JSON.parse(await scansion.output('jobs', '--json'))).toHaveLength(1);
});

test('two agents on one CPU count once, and a lost one comes back by the command on its page', async ({
  page,
  scansion,
  poolPages: pool,
}) => {
  need(test.info(), 'taskset', 'util-linux');
  const [cpu = 0] = allowedCpus();
  const first = scansion.agent('first', cpu);
  scansion.agent('second', cpu);
  await page.goto(scansion.link);
  await pool.open('Hosts');
  await expect(pool.panel('Pool')).toContainText('first and second share a machine');
  await expect(pool.panel('Pool')).toContainText(/Cores for new jobs[01] of 1/);

  first.child.kill('SIGKILL');
  await expect(pool.host('first')).toContainText('Contact lost');
  await pool.button('Fill in a new token').click();
  const command = await pool
    .panel('Host first')
    .getByText(/SCANSION_TOKEN=scn_/)
    .innerText();
  const [url = '', token = '', ...words] = command.split(' ');
  expect([url, words.join(' ')]).toEqual([
    `SCANSION_URL=${scansion.url}`,
    `scansion agent --name first --cpus ${cpu} --cores 1 --memory 1024M`,
  ]);
  await pool.expectSoundLooks();
  scansion.agent('first', cpu, Object.fromEntries([url, token].map((setting) => setting.split('='))));
  await expect(pool.host('first')).toContainText(/Idle|Busy/);
});
