import { expect } from '@playwright/test';
import { SERVER_DOWN, test } from '../support/playwright.ts';
import { isStopped } from '../support/processes.ts';

test('a button acts once, says that it was heard, and drops a refusal whose cause has gone', async ({
  page,
  scansion,
  jobPage,
  consoleErrors,
}) => {
  // It outlasts SIGTERM, so its cancelling takes long enough to be seen.
  const job = await scansion.run(['sh', '-c', 'trap "" TERM; exec sleep 300']);
  const commands: string[] = [];
  page.on('request', (request) =>
    commands.push(...(request.url().match(/(?<=\/)(pause|continue|cancel)$/) ?? []).slice(1)),
  );
  await page.goto(job.link);
  await expect(jobPage.panel('Processes')).toContainText('sleep 300');
  const pid = (await scansion.show(job.id)).processes[0]?.pid ?? 0;

  await test.step('the second half of a double click misses the button that took the place of the first', async () => {
    await jobPage.button('Pause').click();
    await jobPage.button('Continue').hover();
    await expect(jobPage.button('Continue')).toBeEnabled();
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    await expect(jobPage.header).toContainText('Paused');
    expect(isStopped(pid)).toBe(true);
    await jobPage.button('Continue').dblclick();
    await expect(jobPage.header).toContainText('Running');
    expect(commands).toEqual(['pause', 'continue']);
  });

  await test.step('a job that a signal stopped is called stopped, and what was refused before that goes', async () => {
    consoleErrors.allow(/status of 403/);
    const json = { error: { code: 'forbidden', message: 'Not now.' } };
    await page.route('**/pause', (route) => route.fulfill({ status: 403, json }), { times: 1 });
    await jobPage.button('Pause').click();
    await expect(jobPage.header.getByRole('alert')).toHaveText('Not now.');
    process.kill(pid, 'SIGSTOP');
    await expect(jobPage.header).toContainText('Stopped');
    await expect(jobPage.button('Pause')).toBeHidden();
    await expect(jobPage.header.getByRole('alert')).toBeHidden();
    process.kill(pid, 'SIGCONT');
    await expect(jobPage.header).toContainText('Running');
  });

  await test.step('a refusal goes when the server is back', async () => {
    consoleErrors.allow(SERVER_DOWN);
    await scansion.stop();
    await jobPage.button('Pause').click();
    await expect(jobPage.header.getByRole('alert')).toContainText('The server did not answer');
    await scansion.serveAgain();
    await expect(jobPage.awayBanner).toBeHidden();
    expect(await jobPage.header.getByRole('alert').count()).toBe(0);
    await expect.poll(async () => (await scansion.show(job.id)).connected).toBe(true);
    await expect(jobPage.header).not.toContainText('out of touch');
  });

  await jobPage.button('Cancel').dblclick();
  await jobPage.button('Cancel the job').dblclick();
  await expect(jobPage.header.getByRole('status')).toContainText('Cancelling');
  await expect(jobPage.header).toContainText('Cancelled');
  await expect(jobPage.header.getByRole('status')).toBeHidden();
  expect(commands.filter((command) => command === 'cancel')).toHaveLength(1);
});

test('a job whose starter was killed is cancelled, and then removed', async ({ page, scansion, jobPage, homePage }) => {
  const job = await scansion.run(['sleep', '60']);
  await page.goto(job.link);
  await expect(jobPage.panel('Processes')).toContainText('sleep 60');
  job.child.kill('SIGKILL');
  await expect(jobPage.header).toContainText('Lost');
  await expect(jobPage.button('Remove')).toBeVisible();

  await jobPage.button('Cancel').click();
  await expect(page.getByRole('dialog')).toContainText('may run on');
  await jobPage.button('Cancel the job').click();
  await expect(jobPage.header).toContainText('Cancelled');
  await jobPage.button('Remove').click();
  await jobPage.button('Remove the run').click();
  await expect(homePage.panel('Jobs')).toContainText('No jobs yet');
});
