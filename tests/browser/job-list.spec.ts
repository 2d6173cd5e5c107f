import { expect } from '@playwright/test';
import { test } from '../support/playwright.ts';

test('the list starts empty, fills by itself, and is searched from its address', async ({
  page,
  scansion,
  homePage,
}) => {
  await page.goto(scansion.link);
  await expect(homePage.idleness).toHaveText(/cores? (is|are) (idle|busy)/);
  await expect(homePage.panel('Jobs')).toContainText('scansion run -- ');

  await scansion.run(['true'], ['--name', 'render frames']);
  await scansion.run(['false'], ['--name', 'render audio']);
  await scansion.run(['sleep', '300'], ['--name', 'backup']);
  await expect(homePage.jobNames).toHaveText(['backup', 'render audio', 'render frames']);

  await homePage.search.pressSequentially('render');
  await expect(homePage.jobNames).toHaveText(['render audio', 'render frames']);
  await homePage.stateFilter.selectOption('Failed');
  await expect(page).toHaveURL(/\?search=render&state=failed$/);
  await page.reload();
  await expect(homePage.search).toHaveValue('render');
  await expect(homePage.jobNames).toHaveText(['render audio']);

  await homePage.search.fill('no such job');
  await homePage.button('Show all jobs').click();
  await expect(homePage.search).toHaveValue('');
  await homePage.jobNames.filter({ hasText: 'render audio' }).click();
  await expect(homePage.panel('Job')).toContainText(/render audio.*Failed.*exit code 1/);
});

test('the list shows labels, is searched by several terms, and removes the runs that are ticked', async ({
  page,
  scansion,
  homePage,
}) => {
  const ended = ['a', 'b', 'c'].map((site) => scansion.run(['true'], ['--name', 'nightly', '--label', `site=${site}`]));
  await Promise.all(ended.map(async (job) => (await job).exited));
  await scansion.run(['sleep', '300'], ['--name', 'backup']);
  await page.goto(scansion.link);
  const [jobs, question] = [homePage.panel('Jobs'), page.getByRole('dialog')];
  const labels = jobs.getByRole('list', { name: 'Labels' });
  await homePage.search.fill('nightly site=b');
  await expect(labels).toHaveText(['site=b']);

  await jobs.getByRole('checkbox', { name: 'Select nightly' }).check();
  await homePage.button('Remove').click();
  await homePage.button('Keep it').click();
  await expect(question).toBeHidden();
  await homePage.button('Remove').click();
  await expect(question).toContainText('Remove this run of nightly?');
  await homePage.button('Remove the run').click();
  await expect(jobs.getByRole('status')).toContainText('Removed 1 run.');
  await homePage.button('Show all jobs').click();
  await expect(homePage.jobNames).toHaveText(['backup', 'nightly', 'nightly']);
  expect((await labels.allTextContents()).sort()).toEqual(['site=a', 'site=c']);

  await expect(jobs.getByRole('checkbox', { name: 'Select backup' })).toHaveCount(0);
  await jobs.getByRole('checkbox', { name: 'Select every ended run' }).check();
  await homePage.expectSoundLooks();
  await homePage.button('Remove').click();
  await expect(question).toContainText('nightly (2 runs)');
  await homePage.button('Remove the runs').click();
  await expect(homePage.jobNames).toHaveText(['backup']);
  expect(await scansion.get('/jobs')).toMatchObject({ total: 1 });
});
