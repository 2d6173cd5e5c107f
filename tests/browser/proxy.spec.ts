import { readFileSync } from 'node:fs';
import { expect } from '@playwright/test';
import { allowedCpus } from '../support/cpus.ts';
import { startNginx } from '../support/nginx.ts';
import { test } from '../support/playwright.ts';
import { need } from '../support/programs.ts';
import { sleepingFarm } from '../support/workloads.ts';

test.use({ basePath: '/a/b/' });

let nginx: Awaited<ReturnType<typeof startNginx>> | undefined;
// Last, since the jobs are ended through it.
test.afterAll(() => nginx?.stop());

for (const webSockets of [true, false]) {
  test(`all of it works under /a/b/ behind nginx, ${webSockets ? 'with' : 'without'} WebSockets`, async ({
    page,
    scansion,
    jobPage,
    consoleErrors,
  }, testInfo) => {
    need(testInfo, 'nginx');
    await nginx?.stop();
    nginx = await startNginx(new URL(scansion.url).port, webSockets);
    const { url, readLog } = nginx;
    if (!webSockets) consoleErrors.allow(/WebSocket connection to .* failed/);
    scansion.env = { SCANSION_URL: `${url}/` };
    scansion.agent('behind', allowedCpus()[0] ?? 0);
    const job = await scansion.run(sleepingFarm(scansion.directory), ['--name', 'naps']);

    await page.goto(job.link);
    await expect(page).toHaveURL(`${url}/jobs/${job.id}`);
    expect(await page.context().cookies()).toEqual([]);
    await jobPage.button('Apply').click();
    await expect(jobPage.latestAction).toContainText('workers 1 →');
    await jobPage.button('Download').click();
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      page.getByRole('menuitem', { name: 'CSV' }).click(),
    ]);
    expect(readFileSync(await download.path(), 'utf8')).toContain('/Pattern/farm,farm.workers');

    await page.getByRole('navigation').getByRole('link', { name: 'Hosts' }).click();
    await expect(page).toHaveURL(`${url}/hosts`);
    await expect(page.getByRole('main')).toContainText('behind');
    // A deep link, to a page that is loaded lazily.
    await page.goto(`${url}/rules/too-few-workers`);
    await expect(page.locator('.cm-content').first()).toContainText('id: too-few-workers');
    expect(readLog()).not.toMatch(/"[A-Z]+ (?!\/a\/b\/)/);
    expect(readLog().includes('transport=polling')).toBe(!webSockets);

    // On its own port, an address without the base path leads to the same page.
    await page.goto(scansion.link);
    await page.goto(`${scansion.url}/jobs/${job.id}`);
    await expect(jobPage.header).toContainText('naps');
    await expect(page).toHaveURL(`${scansion.url}/a/b/jobs/${job.id}`);
  });
}
