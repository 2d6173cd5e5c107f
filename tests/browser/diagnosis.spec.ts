import { fileURLToPath } from 'node:url';
import { expect } from '@playwright/test';
import { test } from '../support/playwright.ts';
import { need } from '../support/programs.ts';
import { hotFunction, lockQueue } from '../support/workloads.ts';

const OPEN_FILES_TOOL = fileURLToPath(new URL('../../examples/tools/open-files.py', import.meta.url));

test('a finding leads to its place in the search, and on to its metrics', async ({
  page,
  scansion,
  jobPage,
}, testInfo) => {
  need(testInfo, 'flock', 'util-linux');
  need(testInfo, 'python3');
  await page.goto((await scansion.run(lockQueue(), ['--tool', `python3 '${OPEN_FILES_TOOL}'`])).link);
  const evidence = jobPage.panel('Evidence of the node');

  await test.step('the search grows while it is watched', async () => {
    await jobPage.tab('Search').click();
    await expect(jobPage.treeItem(/^sync-waiting, true/)).toBeVisible();
    await expect(jobPage.treeItem(/^small-io, false/)).toBeVisible();
    await expect(jobPage.treeItem(/^flock, program, true/)).toBeVisible();
    await expect(jobPage.treeItem(/turn\.lock.*, true/)).toBeVisible();
    await expect(jobPage.panel('Search')).toContainText(/[\d.]+% of the job’s CPU time, of 2% allowed/);
    await expect(jobPage.figure(jobPage.panel('Search'), 'Switched on')).toContainText('locks');
  });

  await test.step('the finding has a cost, and a band on the time axis', async () => {
    await jobPage.tab('Timeline').click();
    await expect(jobPage.chart('Where the time went')).toContainText(/Blocked [1-9]\d+%/);
    await expect(jobPage.panel('Findings')).toContainText(/sync-waiting\d.* m?s lost/);
    const bands = jobPage.plot('When each finding held');
    await bands.press('Home');
    await expect(jobPage.plot('CPU')).toHaveAttribute('aria-valuenow', '0');
    await bands.press('+');
    await expect(page).toHaveURL(/from=0&to=\d+/);
    await jobPage.button(/^Reset zoom/).click();
    await expect(jobPage.chart('When each finding held')).toContainText('sync-waiting');
  });

  await test.step('the keyboard walks from the answer to the evidence, which has an address', async () => {
    await jobPage.link('How this was found').press('Enter');
    await expect(evidence).toContainText('sync-waiting on');
    await jobPage.treeItem(/^flock, program/).press('ArrowLeft');
    await page.keyboard.press('Enter');
    await expect(evidence).toContainText(/\d+% of the time.*true above 20%/);
    await page.reload();
    await expect(jobPage.treeItem(/^sync-waiting/)).toHaveAttribute('aria-selected', 'true');
    await jobPage.expectSoundLooks();
  });

  await test.step('the explorer plots its metrics beside a tool’s own', async () => {
    await jobPage.link('Plot its metrics').click();
    await expect(jobPage.chart('Threads')).toContainText(/Synchronisation · .*\d threads?/);
    await jobPage.pick('Metric', 'files.open');
    await jobPage.button('Plot').click();
    await jobPage.pick('Focus', '/flock');
    await jobPage.pick('Metric', 'wait.sync');
    await jobPage.button('Plot').click();
    await jobPage.button(/^Remove Running/).click();
    await expect(jobPage.chart('Cores')).toBeHidden();
    await page.reload();
    await expect(jobPage.chart('files.open')).toBeVisible();
    await expect(jobPage.chart('Threads').getByRole('term')).toHaveText([/^Synchronisation/, /flock$/]);
    expect(await jobPage.accessibilityFaults()).toEqual([]);
  });
});

test('a profile is taken on request and drawn, and one that fails says what to do', async ({
  page,
  scansion,
  jobPage,
}) => {
  const hostile = '<img src=x>';
  // A native program needs the sampler, and a Node one with the agent does not.
  const job = await scansion.run(hotFunction(scansion.directory, hostile), [], {
    SCANSION_SAMPLING: '0',
    SCANSION_NODE_AGENT: '1',
  });
  await page.goto(job.link);
  await jobPage.tab('Code').click();
  const code = jobPage.panel('Code');
  async function profile(program: string) {
    const choice = code.getByRole('combobox', { name: 'Process' });
    await choice.selectOption({ label: await choice.getByRole('option', { name: `${program}[` }).innerText() });
    await code.getByRole('combobox', { name: 'Duration' }).selectOption('1');
    await jobPage.button('Profile now').click();
  }
  const listed = (name: RegExp) => code.getByRole('list', { name: 'Profiles' }).getByRole('button', { name });

  await profile('sleep');
  await listed(/sleep.*Failed/).click();
  await expect(code).toContainText(/No profile could be taken.*This would allow it/);

  await expect(code).toContainText(/SIGPROF.*EINTR/);
  await profile('node');
  await listed(/node by (?!the search).* 1 s$/).click();
  await scansion.output('cancel', job.id);
  await code.getByRole('table', { name: 'Hot functions' }).getByRole('button', { name: hostile }).click();
  const frame = jobPage.treeItem(hostile).first();
  await expect(frame).toHaveAttribute('data-marked', 'true');
  await frame.click();
  await expect(page).toHaveURL(/frame=\d+/);
  await page.reload();
  await expect(frame).toHaveAttribute('aria-selected', 'true');
  await expect(page.locator('img[src="x"]')).toHaveCount(0);
  await jobPage.expectSoundLooks();
  await frame.press('Home');
  await page.keyboard.press('Enter');
  await expect(jobPage.treeItem(/^all samples/)).toHaveAttribute('aria-selected', 'true');
});
