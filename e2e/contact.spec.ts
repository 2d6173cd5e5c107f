import { expect } from '@playwright/test';
import { SERVER_DOWN, test } from './support/fixtures.ts';

test('while the server is away the page gives the age of its data, then fills the gap', async ({
  page,
  scansion,
  jobPage,
  consoleErrors,
}) => {
  await page.goto((await scansion.run(['sleep', '300'])).link);
  await expect(jobPage.chart('CPU')).toBeVisible();

  const forbidAgain = consoleErrors.allow(SERVER_DOWN);
  await scansion.stop();
  await expect(jobPage.awayBanner).toContainText(/This data is [4-9] s old/);
  const elapsed = await jobPage.figure(jobPage.panel('Totals'), 'Elapsed').textContent();
  await scansion.serve();
  await expect(jobPage.awayBanner).toBeHidden();
  forbidAgain();
  const missedSeconds = Math.ceil(Number.parseFloat(elapsed ?? '')) + 2;
  await expect(async () => {
    expect(await jobPage.readingAt('Memory', missedSeconds)).toMatch(
      new RegExp(`^0:0?${missedSeconds}: In use [\\d.]+ .iB`),
    );
  }).toPass();

  await test.step('silence counts as being away', async () => {
    scansion.signalServer('SIGSTOP');
    await expect(jobPage.awayBanner).toBeVisible();
    scansion.signalServer('SIGCONT');
    await expect(jobPage.awayBanner).toBeHidden();
  });
});

test('a starter that falls out of touch is reported', async ({ page, scansion, jobPage, consoleErrors }) => {
  const job = await scansion.run(['sleep', '300']);
  await page.goto(job.link);
  await expect(jobPage.chart('CPU')).toBeVisible();

  // A restart spares the wait for the frozen starter's connection to time out.
  consoleErrors.allow(SERVER_DOWN);
  job.starter.kill('SIGSTOP');
  await scansion.stop();
  await scansion.serve();
  await expect(jobPage.header).toContainText('out of touch');
  job.starter.kill('SIGCONT');
  await expect(jobPage.header).not.toContainText('out of touch');
});

test('a browser whose clock is hours off shows the right times', async ({ page, scansion, jobPage }) => {
  await page.clock.setSystemTime(Date.now() + 7 * 3600_000);
  await page.goto((await scansion.run(['sleep', '300'])).link);
  await expect(jobPage.panel('Details')).toContainText(/Started\d\d? s ago/);
  await expect(jobPage.figure(jobPage.panel('Totals'), 'Elapsed')).toHaveText(/^[\d.]+ s$/);
  expect(Number(await jobPage.plot('CPU').getAttribute('aria-valuemax'))).toBeLessThan(60);
  await expect(jobPage.awayBanner).toBeHidden();
});
