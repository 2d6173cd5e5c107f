import { expect } from '@playwright/test';
import { test } from '../support/playwright.ts';
import { need } from '../support/programs.ts';
import { sparseKernel } from '../support/sparse-kernel.ts';

test('waits that the kernel does not tell of are unknown, and not zero', async ({ page, scansion, jobPage }) => {
  const kernel = sparseKernel(scansion.directory, { hidden: ['schedstat', 'syscall'], hasOnePipeWait: true });
  await page.goto((await scansion.run(['sh', '-c', 'yes | sleep 60 | cat'], [], kernel)).link);
  await expect(jobPage.stage('sleep')).toContainText('Slow');
  await expect(jobPage.stage('yes')).toContainText('Busy0%Blocked–');
  await expect(page.getByRole('figure', { name: 'Where the time went' })).toContainText(/Unknown \d\d+%/);
  await expect(jobPage.panel('Totals')).toContainText('this kernel has no schedstat');
});

test('a CPU total that misses discarded children is shown as a lower bound', async ({
  page,
  scansion,
  jobPage,
}, testInfo) => {
  need(testInfo, 'perl');
  const script = '$SIG{CHLD} = "IGNORE"; for (1 .. 3) { fork or exec "sleep 0.5"; sleep 1 }';
  await page.goto((await scansion.run(['perl', '-e', script])).link);
  await expect(jobPage.figure(jobPage.panel('Totals'), 'CPU time')).toContainText('at least');
  await expect(jobPage.figure(jobPage.panel('Totals'), 'Average use')).toContainText('at least');
});
