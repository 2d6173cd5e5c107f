import { expect } from '@playwright/test';
import type { Screen } from './pages/screen.ts';
import { test } from './support/fixtures.ts';
import { sleepingFarm } from './support/workloads.ts';

test('every screen is accessible in light and dark, and fits a phone', async ({
  page,
  scansion,
  jobPage,
  homePage,
}) => {
  const root = page.locator('html');
  async function check(screen: Screen) {
    for (const colorScheme of ['dark', 'light'] as const) {
      await page.emulateMedia({ colorScheme });
      await expect(root).toHaveAttribute('data-mantine-color-scheme', colorScheme);
      expect(await screen.accessibilityFaults(), colorScheme).toEqual([]);
    }
    await page.setViewportSize({ width: 390, height: 844 });
    await expect.poll(() => screen.sidewaysScrollPixels()).toBe(0);
    await page.setViewportSize({ width: 1440, height: 900 });
  }

  const name = `a-long-name-${'without-any-spaces-'.repeat(4)}`.replaceAll('-', '_');
  await page.goto((await scansion.run(sleepingFarm(scansion.directory), ['--log', '--name', name])).link);
  await expect(jobPage.recommendation).toBeVisible();
  await jobPage.panel('Verdict').getByText('Evidence').press('Enter');
  await check(jobPage);

  await jobPage.button('Apply').press('Enter');
  await expect(jobPage.button('Undo')).toBeVisible();
  await check(jobPage);

  await page.getByRole('link', { name: 'Overview' }).click();
  await expect(homePage.jobNames).toHaveText([name]);
  await check(homePage);

  await homePage.button('Switch to the dark theme').click();
  await page.reload();
  await expect(root).toHaveAttribute('data-mantine-color-scheme', 'dark');
});
