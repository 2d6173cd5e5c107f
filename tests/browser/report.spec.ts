import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect } from '@playwright/test';
import { format } from '@scansion/protocol';
import { test } from '../support/playwright.ts';
import { sleepingFarm } from '../support/workloads.ts';

const HOSTILE = '</title><img src=x onerror=alert(1)>';

test('a report opens from disk, with the verdict, the gain and the charts', async ({ page, scansion, jobPage }) => {
  const job = await scansion.run(sleepingFarm(scansion.directory, 3000, 0.1), [
    '--name',
    HOSTILE,
    '--label',
    `x=${HOSTILE}`,
  ]);
  await page.goto(job.link);
  await expect(jobPage.recommendation).toBeVisible();
  await scansion.output('tune', job.id, 'workers=3', '--why', HOSTILE, '--wait');
  await scansion.output('cancel', job.id);
  const { headline, actions, findings } = await scansion.show(job.id);
  await jobPage.button('Download').click();
  await expect(page.getByRole('menu')).toHaveCSS('opacity', '1');
  expect(await jobPage.accessibilityFaults()).toEqual([]);
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('menuitem', { name: 'Report' }).click(),
  ]);
  const file = join(scansion.directory, download.suggestedFilename());
  await download.saveAs(file);
  expect(readFileSync(file).length).toBeLessThan(150_000);
  expect(readFileSync(file, 'utf8')).not.toMatch(/<script|token=/);

  await page.goto('about:blank');
  const requests: string[] = [];
  page.on('request', (request) => requests.push(request.url()));
  await page.goto(pathToFileURL(file).href);
  await expect(page).toHaveTitle(`${HOSTILE} · Scansion report`);
  await expect(page.getByRole('heading', { level: 1 })).toHaveText(HOSTILE);
  await expect(page.locator('img[src="x"]')).toHaveCount(0);
  await expect(jobPage.headline).toHaveText(headline.text);
  await expect(jobPage.chart('Where the time went')).toBeVisible();
  await expect(jobPage.panel('Findings')).toContainText(findings[0].summary);
  await expect(jobPage.figure(jobPage.panel('Actions'), 'Measured gain')).toHaveText(
    format(actions[0].measuredGain, 'gain'),
  );
  await expect(jobPage.chart('Throughput')).toContainText('workers 1 → 3');
  await expect(jobPage.chart('Throughput').locator('path[fill-opacity]').first()).toBeVisible();

  for (const [colorScheme, media, width, text] of [
    ['light', 'screen', 1440, 'rgb(29, 27, 43)'],
    ['dark', 'screen', 390, 'rgb(236, 235, 244)'],
    ['dark', 'print', 720, 'rgb(29, 27, 43)'],
  ] as const) {
    await page.emulateMedia({ colorScheme, media });
    await page.setViewportSize({ width, height: 900 });
    await expect(page.locator('body')).toHaveCSS('color', text);
    expect(await jobPage.sidewaysScrollPixels()).toBe(0);
    if (media === 'screen') expect(await jobPage.accessibilityFaults(), colorScheme).toEqual([]);
  }
  expect(requests.filter((url) => /^https?:/.test(url))).toEqual([]);
});
