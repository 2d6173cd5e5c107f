import { expect } from '@playwright/test';
import { test } from '../support/playwright.ts';

test('a finished job offers its fix, and then shows what the rerun gained', async ({ page, scansion, jobPage }) => {
  const job = await scansion.run(['sh', '-c', 'seq 30 | xargs -P 1 -n 1 sh -c "sleep 0.25"']);
  await page.goto(job.link);
  const fix = page.getByRole('region', { name: 'Fix', exact: true });
  await expect(fix).toContainText(/Give xargs -P \d.*Predicted gain.*scansion rerun \w+ --fix/);
  expect(await jobPage.accessibilityFaults()).toEqual([]);
  await scansion.scansion((await fix.locator('code').innerText()).split(' ').slice(1)).done;
  await expect(page.getByRole('region', { name: 'Verdict' })).toContainText(/helped: measured [\d.]+×, predicted/);
});

test("a sweep's page fills in as it runs, and is one row in the list", async ({ page, scansion, jobPage }) => {
  await page.goto((await scansion.run(['true'])).link);
  const sweep = scansion.scansion([
    'sweep',
    '--vary',
    'n=1,2,4',
    '--vary',
    'WORD=<b>,c',
    '--repeat',
    '1',
    '--',
    'sh',
    '-c',
    'sleep 0.$((8 / {n}))',
  ]);
  await page.goto(scansion.url);
  await page.getByRole('link', { name: 'Sweep of sleep' }).click();
  await sweep.done;
  await expect(page.getByRole('region', { name: 'Verdict' })).toContainText(/n=4 .* is the fastest.*unknown\./);
  await expect(jobPage.panel('Settings').getByRole('row')).toHaveCount(7);
  await expect(jobPage.panel('Gain by setting')).toContainText('<b>');
  await expect(jobPage.panel('Scaling').locator('canvas')).toBeVisible();
  expect(await jobPage.accessibilityFaults()).toEqual([]);
  await page.setViewportSize({ width: 390, height: 800 });
  await expect.poll(() => jobPage.sidewaysScrollPixels()).toBe(0);
});
