import { pathToFileURL } from 'node:url';
import { expect } from '@playwright/test';
import { standInGpus } from '../support/gpus.ts';
import { test } from '../support/playwright.ts';

test("a starved card shows on its job's page, the Hosts screen, the wall, compare and the report @alone", async ({
  page,
  scansion,
  jobPage,
}) => {
  test.slow();
  const gpus = standInGpus(test.info(), scansion);
  Object.assign(scansion.env, gpus.env);
  scansion.scansion(['agent', '--name', 'lab']);
  const full = await scansion.run(gpus.train('--kernels 50 --steps 60'), ['--name', 'train']);
  await full.exited;
  const job = await scansion.run(gpus.train('--wait 80 --num-workers 1'), ['--name', 'train']);
  await page.goto(job.link);
  await expect(
    page.getByText(/leaves its GPU idle \d+% of the time, waiting for its one loader/).first(),
  ).toBeVisible();
  await expect(page.getByRole('row', { name: /GPU 0 Stand-in.*2 GiB of 40 GiB/ })).toBeVisible();
  await expect(page.getByText('GPU power', { exact: true })).toBeVisible();
  expect(await jobPage.accessibilityFaults()).toEqual([]);

  await page.goto(`${scansion.url}/hosts`);
  await expect(page.getByRole('table', { name: 'GPUs' }).getByRole('row')).toContainText([
    'Held by',
    'its owner',
    'nobody',
  ]);
  await page.goto(`${scansion.url}/wall`);
  await expect(page.getByText('GPU busy', { exact: true })).toBeVisible();

  gpus.set('end');
  await job.exited;
  await page.goto(`${scansion.url}/compare?a=${full.id}&b=${job.id}`);
  await expect(page.getByRole('row', { name: /GPU energy .*Wh .*Wh/ })).toBeVisible();
  await scansion.output('report', job.id, '-o', scansion.path('report.html'));
  await page.goto(pathToFileURL(scansion.path('report.html')).href);
  await expect(page.getByText('GPU time wasted', { exact: true })).toBeVisible();
});
