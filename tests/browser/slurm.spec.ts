import { expect } from '@playwright/test';
import { startTrialCluster } from '@scansion/trial-cluster/cluster';
import { test } from '../support/playwright.ts';
import { needSlurm } from '../support/programs.ts';

test("a job goes through Slurm from the form, and shows on its node's row", async ({
  page,
  scansion,
  poolPages: pool,
}) => {
  needSlurm(test.info());
  const cluster = await startTrialCluster(2);
  try {
    await scansion.stop();
    scansion.env = cluster.variables;
    await scansion.serveAgain();
    await page.goto(scansion.link);
    await pool.open('Submit');
    await page.getByText('Through Slurm').click();
    await pool.field('Command').fill('sleep 100');
    await pool.field('Constraint').fill('rack2');
    await expect(pool.answer('Dry run')).toHaveText('Slurm has room for it on node2.');
    await pool.field('Partition').fill('short');
    await expect(pool.answer('Dry run')).toHaveText('Slurm has room for it on node2.');
    await page.getByRole('button', { name: 'Submit the job' }).click();
    await expect(page.getByText(/^Slurm ran it on node2/).first()).toBeVisible();

    await pool.open('Hosts');
    await expect(page.getByRole('row', { name: /^node1/ })).toContainText('Idle');
    await expect(page.getByRole('row', { name: /^node2/ })).toContainText(/Part allocated.*1 of 2 cores.*sleep/);
  } finally {
    await cluster.stop();
  }
});
