import { expect } from '@playwright/test';
import { OPEN_MPI } from '../support/open-mpi.ts';
import { test } from '../support/playwright.ts';
import { need } from '../support/programs.ts';
import { lateRank, sleepingFarm, unevenPipeline } from '../support/workloads.ts';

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

test('a shell pipeline is drawn from its pipes', async ({ page, scansion, jobPage }) => {
  await page.goto((await scansion.run(['sh', '-c', 'cat /dev/zero | sha512sum | wc -c'])).link);
  await expect(jobPage.stage('sha512sum')).toContainText('Slow');
  await expect(jobPage.stage('cat')).toContainText(/Blocked\d+%.*writes[\d.]+ [KMG]iB\/s/);
  await expect(jobPage.panel('Pipeline')).not.toContainText(/queued|worker/);
  await expect(jobPage.panel('Pipeline').getByText('Slow')).toHaveCount(1);
});

test('MPI ranks are drawn with the late one marked, and are unknown without the probe', async ({
  page,
  scansion,
  jobPage,
}, testInfo) => {
  need(testInfo, 'mpicc', 'libopenmpi-dev');
  need(testInfo, 'mpirun', 'openmpi-bin');
  const argv = lateRank(scansion.directory);
  const ranks = jobPage.panel('Ranks');
  const job = await scansion.run(argv, [], OPEN_MPI);
  await page.goto(job.link);
  await expect(jobPage.rank(1)).toHaveAccessibleName(/^Rank 1, slow: Useful \d+%/);
  await expect(jobPage.rank(0)).toHaveAccessibleName(/^Rank 0: .*Collectives [5-9]\d%/);
  await expect(ranks).toContainText(/Load balance0\.\d\d below 0\.8/);
  await expect(ranks.getByRole('table', { name: 'Calls of all ranks' })).toContainText('MPI_Allreduce');
  await jobPage.rank(0).click();
  await page.keyboard.press('ArrowDown');
  await expect(page).toHaveURL(/rank=1/);
  await expect(ranks.getByRole('table', { name: 'Calls of rank 1' })).toContainText(/MPI_Allreduce.*\d (Ki)?B/);
  await scansion.output('cancel', job.id);
  await jobPage.expectSoundLooks();

  await page.goto((await scansion.run(argv, [], { ...OPEN_MPI, SCANSION_MPICC: 'no-such-mpicc' })).link);
  await expect(jobPage.rank(1)).toHaveAccessibleName('Rank 1: unknown');
  await expect(jobPage.figure(ranks, 'Load balance')).toHaveText('unknown');
  await expect(jobPage.chart('Where the time went')).toContainText(/Spinning \d+%/);
  await expect(ranks).toContainText('SCANSION_MPICC is no-such-mpicc');
});
