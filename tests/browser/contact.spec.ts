import { expect } from '@playwright/test';
import { SERVER_DOWN, test } from '../support/playwright.ts';

const HOUR_MS = 3600_000;
/** The starter's clock, five hours behind. */
const SLOW_HOST = {
  NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(
    `const now = Date.now; Date.now = () => now() - ${5 * HOUR_MS};`,
  )}`,
};

test('with clocks that are hours off, a page shows right times, the age of stale data, and then the gap', async ({
  page,
  scansion,
  jobPage,
  consoleErrors,
}) => {
  await page.clock.setSystemTime(Date.now() + 7 * HOUR_MS);
  const [job, frozen] = await Promise.all([
    scansion.run(['sleep', '300'], [], SLOW_HOST),
    scansion.run(['sleep', '300']),
  ]);
  const elapsed = jobPage.figure(jobPage.panel('Totals'), 'Elapsed');
  await page.goto(job.link);
  await expect(jobPage.panel('Details')).toContainText(/Started\d\d? s ago/);
  await expect(elapsed).toHaveText(/^[\d.]+ s$/);
  expect(Number(await jobPage.plot('CPU').getAttribute('aria-valuemax'))).toBeLessThan(60);
  await expect(jobPage.awayBanner).toBeHidden();

  await test.step('the server restarts', async () => {
    await expect.poll(async () => (await scansion.get<{ state: string }>(`/jobs/${frozen.id}`)).state).toBe('running');
    frozen.child.kill('SIGSTOP');
    const forbidAgain = consoleErrors.allow(SERVER_DOWN);
    await scansion.stop();
    await expect(jobPage.awayBanner).toContainText(/This data is ([4-9]|\d\d) s old/);
    const missedSeconds = Math.ceil(Number.parseFloat((await elapsed.textContent()) ?? '')) + 2;
    await scansion.serveAgain();
    await expect(jobPage.awayBanner).toBeHidden();
    forbidAgain();
    await expect(async () => {
      expect(await jobPage.readingAt('Memory', missedSeconds)).toMatch(
        new RegExp(`^0:0?${missedSeconds}: In use [\\d.]+ .iB`),
      );
    }).toPass();
  });

  await test.step('a starter that has not come back is out of touch', async () => {
    await page.goto(frozen.link);
    // The server may already have seen that the starter, which is on its own host, is stopped.
    await expect(jobPage.header).toContainText(/out of touch|Stopped/);
    frozen.child.kill('SIGCONT');
    await expect(jobPage.header).not.toContainText('out of touch');
  });

  await test.step('silence counts as being away', async () => {
    scansion.signalServer('SIGSTOP');
    await expect(jobPage.awayBanner).toBeVisible();
    scansion.signalServer('SIGCONT');
    await expect(jobPage.awayBanner).toBeHidden();
  });
});
