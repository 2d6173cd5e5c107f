import { expect } from '@playwright/test';
import type { Job } from '@scansion/protocol';
import { test } from '../support/playwright.ts';
import { sleepingFarm } from '../support/workloads.ts';

const HOSTILE = '<img src=x onerror=alert(1)>';

test('a tuned run is played back as it was, and compared with the run before it', async ({
  page,
  scansion,
  jobPage,
}) => {
  const farm = sleepingFarm(scansion.directory, 40, 0.3);
  const command = ['sh', '-c', `echo begun; ${farm.join(' ')}; echo finished`];
  const options = ['--name', HOSTILE, '--log'];
  const before = await scansion.run(command, options);
  const job = await scansion.run(command, [...options, '--label', `by=${HOSTILE}`]);
  const slider = jobPage.panel('Playback').getByRole('slider');
  const workers = jobPage.figure(jobPage.knob('workers'), 'Actual');

  // By the API and not from the page, so that a slow browser cannot miss the moment.
  const show = () => scansion.get<Job>(`/jobs/${job.id}`);
  await expect.poll(async () => (await show()).recommendation, { intervals: [100] }).toBeTruthy();
  const advised = await show();
  await expect
    .poll(async () => (await show()).totals.wallSeconds, { intervals: [100] })
    .toBeGreaterThan(Math.round(advised.totals.wallSeconds) + 0.5);
  await scansion.post(`/jobs/${job.id}/actions`, { knob: 'workers', value: 4 });
  await page.goto(job.link);
  await Promise.all([before.exited, job.exited]);
  await expect(jobPage.output).toContainText('finished');

  await test.step('the start has nothing from later', async () => {
    await jobPage.link('Play back').click();
    await expect(jobPage.header).toContainText('Running');
    await expect(jobPage.panel('Findings')).not.toContainText('too-few-workers');
    await expect(jobPage.actions).toHaveCount(0);
  });

  const entries = await page.evaluate(() => history.length);
  const second = Math.round(advised.totals.wallSeconds);

  await test.step('the keys reach the advice, which cannot be applied', async () => {
    for (let step = 0; step < second; step++) await slider.press('ArrowRight');
    await expect(page).toHaveURL(new RegExp(`\\?at=${second}$`));
    await page.reload();
    await expect(jobPage.headline).toHaveText(advised.headline.text);
    await expect(jobPage.recommendation).toContainText(`from 1 to ${advised.recommendation?.to}`);
    await expect(workers).toHaveText('1');
    await expect(jobPage.output).toHaveText('begun');
    await expect(jobPage.panel('Worker lanes')).toContainText('on 1 worker');
    expect(await jobPage.readingAt('Workers', second)).toContain('Allowed 1');
    expect(await jobPage.readingAt('Workers', second + 2)).toContain('Allowed no data');
    await expect(jobPage.button(/^(Apply|Set|Pause|Cancel)$/)).toHaveCount(0);
    await expect(jobPage.autoSwitch).toBeHidden();
    await expect(page.getByRole('heading', { level: 1 })).toHaveText(HOSTILE);
    await jobPage.expectSoundLooks();
  });

  await test.step('it skips to the action, and plays to the end in one entry of the history', async () => {
    await jobPage.button('Next finding or action').click();
    await expect(slider).toHaveAttribute('aria-valuetext', /workers 1 → 4/);
    await expect(jobPage.latestAction).toContainText('workers 1 → 4');
    await page.getByLabel('Speed').selectOption('4');
    await slider.press('Space');
    await expect(jobPage.header).toContainText('Succeeded');
    await expect(jobPage.button('Play')).toBeVisible();
    await expect(page).toHaveURL(/speed=4/);
    expect(await page.evaluate(() => history.length)).toBe(entries);
  });

  await test.step('it is compared with the previous run of its name', async () => {
    await jobPage.link('Compare').click();
    await expect(page).toHaveURL(`${scansion.url}/compare?a=${before.id}&b=${job.id}`);
    await expect(jobPage.headline).toHaveText(/^B was \d\.\d\d× as fast as A/);
    await expect(jobPage.panel('Settings').getByRole('row', { name: 'workers' })).toHaveText('workers11 → 4');
    await expect(jobPage.panel('Settings')).toContainText(HOSTILE);
    await expect(jobPage.panel('Findings')).toContainText('too-few-workers');
    expect(await jobPage.readingAt('Busy workers', 2)).toMatch(/^0:02: A [\d.]+, B [\d.]+$/);
    await expect(page.locator('main img')).toHaveCount(0);
    await jobPage.expectSoundLooks();
    expect(await scansion.output('compare', HOSTILE)).toContain(await jobPage.headline.textContent());
  });

  await test.step('a run that failed at once is no speed-up', async () => {
    await (await scansion.run(['false'], options)).exited;
    await page.goto(scansion.url);
    await page.getByRole('row', { name: 'Failed' }).getByRole('link', { name: 'Compare' }).click();
    await expect(jobPage.headline).toHaveText(/^B failed after .* cannot be compared\.$/);
  });
});
