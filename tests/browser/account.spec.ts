import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { test } from '../support/playwright.ts';

test('a finished job leads with its account, its steps and its longest tasks', async ({ page, scansion, jobPage }) => {
  writeFileSync(join(scansion.directory, 'tasks'), '<b>short\n=long\n');
  const task = 'case $0 in =*) t=4 ;; *) t=1 ;; esac; timeout $t sha256sum /dev/zero; true';
  const job = await scansion.run(['sh', '-c', `sleep 4; xargs -a tasks -P 2 -n 1 sh -c '${task}'`]);
  await page.goto(job.link);
  await expect(jobPage.header).toContainText('Succeeded');
  await expect(jobPage.panel('Steps').getByRole('row').nth(1)).toContainText('sleep');
  await expect(jobPage.panel('Longest tasks').getByRole('row').nth(1)).toContainText('=long');
  await expect(jobPage.chart('Account')).toContainText('Idle');

  await jobPage.chart('Where the time went').getByRole('button', { name: /Idle/ }).click();
  await page.reload();
  await expect(page.getByRole('region', { name: 'Evidence for Idle' })).toContainText(/core-seconds.*sleep waits/);
  expect(await jobPage.accessibilityFaults()).toEqual([]);
  await page.setViewportSize({ width: 390, height: 800 });
  await expect.poll(() => jobPage.sidewaysScrollPixels()).toBe(0);
});
