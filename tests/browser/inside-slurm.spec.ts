import { expect } from '@playwright/test';
import { startTrialCluster } from '@scansion/trial-cluster/cluster';
import { test } from '../support/playwright.ts';
import { needSlurm } from '../support/programs.ts';

test('a step on two nodes shows its allocation, and the flags for next time', async ({
  page,
  scansion,
  jobPage,
}, info) => {
  needSlurm(info);
  const cluster = await startTrialCluster(2);
  const env = {
    ...cluster.variables,
    SCANSION_URL: scansion.url,
    SCANSION_TOKEN: scansion.token,
    SCANSION_HOME: scansion.path('node'),
  };
  const step = ['-N2', '--mem=1G', '--time=20', scansion.command, 'run', '--', 'sleep', '0.5'];
  await scansion
    .start('srun', step, { env })
    .output()
    .finally(() => cluster.stop());
  const { id, slurm } = await scansion.show('sleep');

  await page.goto(scansion.link);
  await page.goto(`${scansion.url}/jobs/${id}`);
  const panel = jobPage.panel('Slurm allocation');
  await expect(panel).toContainText(/job 1\.0.*of 2 GiB.*of 20 min.*node1.*node2/);
  await expect(panel.locator('code')).toHaveText(slurm?.next?.flags ?? 'no advice');
  // As over plain HTTP.
  await page.evaluate(() => Object.defineProperty(navigator, 'clipboard', { value: undefined }));
  await panel.getByRole('button', { name: 'Copy' }).click();
  await expect(panel.getByRole('button', { name: 'Copied' })).toBeVisible();
  expect(await jobPage.accessibilityFaults()).toEqual([]);
  await page.setViewportSize({ width: 390, height: 844 });
  await expect.poll(() => jobPage.sidewaysScrollPixels()).toBe(0);
});
