import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { formatNumber } from '@scansion/protocol';
import { parse } from 'csv-parse/sync';
import { test } from '../support/playwright.ts';

test('a wait that starts late has one mean on the page, in the report and in the export', async ({
  page,
  scansion,
  jobPage,
}) => {
  // The page is open before the wait begins, so it has to be sent the earlier zeros.
  const script =
    'flock turn.lock sh -c "until [ -e end ]; do sleep 0.2; done" & until [ -e go ]; do sleep 0.2; done; flock turn.lock true';
  const job = await scansion.run(['sh', '-c', script]);
  const fetchFile = async (file: string) => (await scansion.request(`GET /jobs/${job.id}/${file}`)).text();
  const figure = () => jobPage.chart('Work and waits').getByText('Synchronisation').first();
  await page.goto(job.link);
  await expect(jobPage.figure(jobPage.panel('Totals'), 'Elapsed')).toHaveText(/^([3-9]|\d\d)[\d.]* s/);
  writeFileSync(join(scansion.directory, 'go'), '');
  await expect(figure()).toBeVisible();
  writeFileSync(join(scansion.directory, 'end'), '');
  await expect(jobPage.header).toContainText('Succeeded');

  const rows: Record<string, string>[] = parse(await fetchFile('export.csv'), { columns: true });
  const waits = rows
    .filter(({ metric, focus, host }) => metric === 'wait.sync' && focus === `/Machine/${host}`)
    .map(({ value }) => Number(value));
  expect(waits[0]).toBe(0);
  const mean = formatNumber(waits.reduce((sum, value) => sum + value) / waits.length);
  expect(mean).not.toBe('0');
  await expect(figure().locator('+ dd')).toHaveText(mean);
  const report = await fetchFile('report.html');
  await page.goto('about:blank');
  await page.setContent(report);
  await expect(figure()).toHaveText(`Synchronisation ${mean}`);
});
