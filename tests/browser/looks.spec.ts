import { expect } from '@playwright/test';
import { test } from '../support/playwright.ts';
import { sleepingFarm } from '../support/workloads.ts';
import { markElements, scriptBytes, trackWatches } from './pages/weights.ts';

test('a job’s page is light, explains itself, is accessible, takes a setting, and leaves nothing behind', async ({
  page,
  scansion,
  jobPage,
  homePage,
  consoleErrors,
}) => {
  const name = `a_long_name_${'without_any_spaces_'.repeat(4)}`;
  const watches = trackWatches(page);
  await page.goto((await scansion.run(sleepingFarm(scansion.directory), ['--log', '--name', name])).link);
  await expect(jobPage.chart('CPU')).toBeVisible();
  const bytes = await scriptBytes(page);
  expect(bytes).toBeGreaterThan(0);
  expect(bytes).toBeLessThanOrEqual(450_000);

  await test.step('a figure’s name explains it to the pointer and the keyboard', async () => {
    await jobPage.button('Peak memory').hover();
    await expect(page.getByRole('tooltip', { name: 'Shared pages count once' })).toBeVisible();
    await page.mouse.move(0, 0);
    await jobPage.button('CPU').press('Shift');
    await expect(jobPage.button('CPU')).toHaveAccessibleDescription(/Running\. CPU seconds used each second/);
    await page.keyboard.press('Escape');
    await expect(page.getByRole('tooltip')).toHaveCount(0);
  });

  await expect(jobPage.recommendation).toBeVisible();
  await jobPage.panel('Verdict').getByText('Evidence').press('Enter');
  await jobPage.expectSoundLooks();

  await test.step('a knob is set by hand, and a value out of range is refused', async () => {
    const knob = jobPage.knob('workers');
    consoleErrors.allow(/status of 400/);
    await jobPage.setKnob('workers', 1_000_000);
    await expect(knob.getByRole('alert')).toContainText(/\b1 (to|and) \d+/);
    await expect(jobPage.actions).toHaveCount(0);
    await jobPage.setKnob('workers', 3);
    await expect(jobPage.figure(knob, 'Asked for')).toHaveText('3');
    await expect(jobPage.figure(knob, 'Actual')).toHaveText('3');
    await expect(knob.getByRole('alert')).toBeHidden();
    await expect(jobPage.actions).toContainText(['workers 1 → 3']);
    await expect(jobPage.button('Undo')).toBeVisible();
    await jobPage.expectSoundLooks();
  });

  await test.step('a view that was left holds no element and no topic', async () => {
    const [countKept, topics] = [await markElements(page), watches.size];
    expect(await countKept()).toBeGreaterThan(10);
    for (let round = 0; round < 2; round++) {
      await jobPage.tab('Search').click();
      for (const place of ['Hosts', 'Matches', 'Overview']) await jobPage.link(place).click();
      await homePage.jobNames.click();
      await expect(jobPage.chart('CPU')).toBeVisible();
    }
    await expect.poll(countKept).toBe(0);
    await expect.poll(() => watches.size).toBe(topics);
  });

  await jobPage.link('Overview').click();
  await expect(homePage.jobNames).toHaveText([name]);
  await page.setViewportSize({ width: 390, height: 844 });
  await expect.poll(() => homePage.sidewaysScrollPixels()).toBe(0);
  await homePage.button('Switch to the dark theme').click();
  await page.reload();
  await expect(page.locator('html')).toHaveAttribute('data-mantine-color-scheme', 'dark');
});
