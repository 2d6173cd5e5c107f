import { expect } from '@playwright/test';
import { test } from './support/fixtures.ts';
import { sleepingFarm, unevenPipeline } from './support/workloads.ts';

test('a farm shows its model, and the switch lets the tuner act', async ({ page, scansion, jobPage }) => {
  const job = await scansion.run(sleepingFarm(scansion.directory), ['--max', 'workers=4']);
  await page.goto(job.link);
  const now = jobPage.figure(jobPage.panel('Model'), 'Now');
  await expect(now).toHaveText('1');
  await expect(jobPage.figure(jobPage.panel('Model'), 'Fastest')).not.toHaveText('1');

  await jobPage.autoSwitch.press('Space');
  await expect(jobPage.autoSwitch).toBeChecked();
  await expect(jobPage.actions.last()).toContainText('By auto');
  await expect(now).not.toHaveText('1');
  await expect(jobPage.panel('Worker lanes').getByRole('img')).toHaveAccessibleName(/\d+ tasks on [2-5] workers/);

  await jobPage.autoSwitch.press('Space');
  await expect(jobPage.autoSwitch).not.toBeChecked();
  expect((await scansion.show(job.id)).auto).toBe(false);
});

test('a pipeline is drawn with its slow stage lit, and its progress', async ({ page, scansion, jobPage }) => {
  await page.goto((await scansion.run(unevenPipeline(scansion.directory))).link);
  await expect(jobPage.stage('resize')).toContainText('Slow');
  await expect(jobPage.stage('store')).toContainText(/1 worker.*tasks\/s/);
  await expect(jobPage.stage('store')).not.toContainText('Slow');
  await expect(jobPage.panel('Progress')).toContainText(/of 20,000 tasks.*about .* left/);
  await expect(jobPage.panel('Model')).toContainText(/Best use of \d+ workers/);
  await expect(jobPage.chart('Workers')).toBeHidden();
  expect(await jobPage.accessibilityFaults()).toEqual([]);

  await jobPage.button('resize').click();
  await expect(jobPage.chart('Workers')).toBeVisible();
  await page.setViewportSize({ width: 390, height: 844 });
  await expect.poll(() => jobPage.sidewaysScrollPixels()).toBe(0);
});
