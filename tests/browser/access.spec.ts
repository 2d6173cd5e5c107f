import { expect } from '@playwright/test';
import { test } from '../support/playwright.ts';
import { sleepingFarm } from '../support/workloads.ts';

test('a wrong token is explained; a viewer’s leads to the page that was asked for, and changes nothing', async ({
  page,
  scansion,
  jobPage,
  consoleErrors,
}) => {
  consoleErrors.allow(/status of 401/);
  const [job, token] = await Promise.all([
    scansion.run(sleepingFarm(scansion.directory), ['--name', 'private']),
    scansion.output('token', 'create', 'wall', '--role', 'viewer'),
  ]);
  await page.goto(`${scansion.url}/jobs/${job.id}`);
  await expect(page.getByText('scansion open')).toBeVisible();
  await jobPage.signIn('not-the-token');
  await expect(page.getByRole('alert')).toContainText(/token/i);
  await jobPage.expectSoundLooks();
  await jobPage.signIn(token.trim());
  await expect(jobPage.header).toContainText('private');
  expect(await page.evaluate(() => document.cookie)).toBe('');

  await expect(page.getByText('View only')).toBeVisible();
  await expect(jobPage.recommendation).toBeVisible();
  const controls = jobPage.button(/^(Apply|Undo|Set|Pause|Cancel|Profile now)$/);
  await expect(controls).toHaveCount(0);
  await expect(jobPage.panel('Knobs')).toContainText('Automatic tuning Off');
  await expect(jobPage.autoSwitch).toHaveCount(0);

  await scansion.output('tune', job.id, 'workers=2');
  await expect(jobPage.latestAction).toContainText('workers 1 → 2');
  await jobPage.tab('Code').click();
  await expect(jobPage.panel('Code')).toContainText('An operator can ask for one');
  await expect(controls).toHaveCount(0);
});
