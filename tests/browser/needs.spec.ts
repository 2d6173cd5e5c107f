import { expect } from '@playwright/test';
import { test } from '../support/playwright.ts';
import { sleepingFarm } from '../support/workloads.ts';

test('a plain run is predicted from the last, and is offered the setting that helped', async ({
  page,
  scansion,
  jobPage,
}) => {
  const needs = jobPage.panel('Needs');
  const farm = sleepingFarm(scansion.directory, 300, 0.2);
  await page.goto((await scansion.run(farm)).link);
  await expect(needs).toContainText('nothing was predicted');
  await expect(jobPage.recommendation).toBeVisible();
  await jobPage.setKnob('workers', 4);
  await expect(jobPage.header).toContainText('Succeeded', { timeout: 60_000 });
  await expect(jobPage.latestAction).toContainText('Helped');
  await expect(needs).toContainText('The next run should need about');

  await page.goto((await scansion.run(farm)).link);
  await expect(needs.getByRole('row', { name: 'Time' })).toContainText(/Time–[\d.]+ s.* to /);
  await needs.getByText('Predicted from 1 run of the same command').click();
  await expect(needs.getByRole('link')).toHaveText(/ago/);
  await expect(jobPage.panel('Verdict')).toContainText(/workers at 4 gave [\d.]+× in an earlier run\. It is 1 now/);
  await jobPage.expectSoundLooks();
  await jobPage.button('Apply workers at 4').click();
  await expect(jobPage.figure(jobPage.knob('workers'), 'Actual')).toHaveText('4');
  await expect(needs).toContainText('In use');
});
