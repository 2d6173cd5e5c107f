import { availableParallelism } from 'node:os';
import { expect } from '@playwright/test';
import { SERVER_DOWN, test } from '../support/playwright.ts';
import { childCount } from '../support/processes.ts';
import { need } from '../support/programs.ts';
import { compressionFarm } from '../support/workloads.ts';

const GAIN = /^\d+\.\d\d×$/;

test('a running xargs is watched, tuned with one click, measured, undone and remembered @alone', async ({
  page,
  scansion,
  jobPage,
  consoleErrors,
}, testInfo) => {
  need(testInfo, 'xz', 'xz-utils');
  test.skip(availableParallelism() < 2, 'A second worker needs a second core.');
  test.slow();
  const job = await scansion.run(compressionFarm(scansion.directory));
  const actual = jobPage.figure(jobPage.knob('workers'), 'Actual');
  const measured = jobPage.figure(jobPage.latestAction, 'Measured');

  await test.step('the link opens a page that moves', async () => {
    await page.goto(job.link);
    await expect(page).toHaveURL(`${scansion.url}/jobs/${job.id}`);
    const task = jobPage.panel('Processes').getByText(/^xz -k -f part-/);
    await expect(task).not.toHaveText((await task.textContent()) ?? '');
    const drawn = await jobPage.pixels('CPU');
    await expect.poll(async () => (await jobPage.pixels('CPU')) !== drawn).toBe(true);
  });

  const xargs = (await scansion.show(job.id)).processes.find(({ program }) => program === 'xargs')?.pid ?? 0;

  await test.step('it says what holds the job back, and offers more workers', async () => {
    await expect(jobPage.headline).toHaveText(/worker is always taken.*idle/, { timeout: 90_000 });
    await expect(jobPage.recommendation).toContainText(/Raise workers from 1 to \d+/);
    await expect(jobPage.recommendation).toContainText('interleave');
    await expect(jobPage.figure(jobPage.recommendation, 'Predicted gain')).toHaveText(GAIN);
    expect(childCount(xargs)).toBeLessThanOrEqual(1);
  });

  await test.step('Apply changes the running xargs', async () => {
    // The browser's start takes both cores, and would be most of a shorter baseline.
    await expect.poll(async () => (await scansion.show(job.id)).totals.wallSeconds).toBeGreaterThan(12);
    await jobPage.button('Apply').click();
    await expect(actual).not.toHaveText('1');
    await expect.poll(() => childCount(xargs)).toBeGreaterThanOrEqual(2);
  });

  await test.step('the gain is measured', async () => {
    await expect(jobPage.latestAction.getByRole('status')).not.toHaveText('Measuring', { timeout: 90_000 });
    await expect(jobPage.latestAction).toContainText('Helped');
    await expect(jobPage.figure(jobPage.latestAction, 'Predicted')).toHaveText(GAIN);
    await expect(measured).toHaveText(GAIN);
    await expect(jobPage.latestAction).toContainText(/Before.*\/s.*After.*\/s.*95% interval/);
  });

  const gain = await measured.textContent();

  await test.step('Undo takes it back', async () => {
    await jobPage.button('Undo').click();
    await expect(actual).toHaveText('1');
    await expect.poll(() => childCount(xargs)).toBe(1);
  });

  await test.step('after a restart it is all still there', async () => {
    const early = await jobPage.readingAt('CPU', 3);
    expect(early).toMatch(/^0:03: Running [\d.]+ core/);
    const forbidAgain = consoleErrors.allow(SERVER_DOWN);
    await scansion.stop();
    await scansion.serveAgain();
    await page.reload();
    forbidAgain();
    await expect(jobPage.header).toContainText('Running');
    await expect(jobPage.actions).toHaveCount(2);
    await expect(jobPage.actions.last()).toContainText('Helped');
    await expect(jobPage.actions.last()).toContainText(`measured ${gain}`);
    await expect(jobPage.panel('Findings')).toContainText('too-few-workers');
    expect(await jobPage.readingAt('CPU', 3)).toBe(early);
  });
});
