import { expect } from '@playwright/test';
import { test } from './support/fixtures.ts';
import { sleepingFarm } from './support/workloads.ts';

test('a wrong token is explained, and the right one leads to the page that was asked for', async ({
  page,
  scansion,
  jobPage,
  consoleErrors,
}) => {
  consoleErrors.allow(/status of 401/);
  const job = await scansion.run(['true'], ['--name', 'private']);
  await page.goto(`${scansion.url}/jobs/${job.id}`);
  await expect(page.getByText('scansion open')).toBeVisible();
  await jobPage.signIn('not-the-token');
  await expect(page.getByRole('alert')).toContainText(/token/i);
  expect(await jobPage.accessibilityFaults()).toEqual([]);
  await jobPage.signIn(scansion.token);
  await expect(jobPage.header).toContainText('private');
  expect(await page.evaluate(() => document.cookie)).toBe('');
});

test('a viewer sees everything and can change nothing', async ({ page, scansion, jobPage, consoleErrors }) => {
  consoleErrors.allow(/status of 401/);
  const job = await scansion.run(sleepingFarm(scansion.directory));
  await page.goto(`${scansion.url}/jobs/${job.id}`);
  await jobPage.signIn((await scansion.command('token', 'create', 'wall', '--role', 'viewer')).trim());
  await expect(page.getByText('View only')).toBeVisible();
  await expect(jobPage.recommendation).toBeVisible();
  const controls = jobPage.button(/^(Apply|Undo|Set|Pause|Cancel|Profile now)$/);
  await expect(controls).toHaveCount(0);
  await expect(jobPage.panel('Knobs')).toContainText('Automatic tuning Off');
  await expect(jobPage.autoSwitch).toHaveCount(0);

  await scansion.command('tune', job.id, 'workers=2');
  await expect(jobPage.latestAction).toContainText('workers 1 → 2');
  await jobPage.tab('Code').click();
  await expect(jobPage.panel('Code')).toContainText('An operator can ask for one');
  await expect(controls).toHaveCount(0);
});
