import { spawn } from 'node:child_process';
import { copyFileSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { test } from '../support/playwright.ts';
import { isStopped } from '../support/processes.ts';
import { findProgram } from '../support/programs.ts';

test('a job is paused, continued and cancelled, and its page then works as before', async ({
  page,
  scansion,
  jobPage,
}) => {
  const job = await scansion.run(['sleep', '300'], ['--name', 'long nap', '--label', 'team=a']);
  await page.goto(job.link);
  await expect(jobPage.panel('Output')).toContainText(
    "scansion run --name 'long nap' --label team=a --log -- sleep 300",
  );
  await expect(jobPage.panel('Processes')).toContainText('sleep 300');
  const pid = (await scansion.show(job.id)).processes[0]?.pid ?? 0;

  await jobPage.button('Pause').click();
  await expect(jobPage.header).toContainText('Paused');
  expect(isStopped(pid)).toBe(true);
  await jobPage.button('Continue').click();
  await expect(jobPage.header).toContainText('Running');
  expect(isStopped(pid)).toBe(false);

  await jobPage.button('Cancel').click();
  await jobPage.button('Keep it running').click();
  await expect(jobPage.figure(jobPage.panel('Totals'), 'Elapsed')).toHaveText(/^([6-9]|\d\d)/);
  await jobPage.button('Cancel').click();
  await jobPage.button('Cancel the job').click();
  await expect(jobPage.header).toContainText('Cancelled');
  await expect(jobPage.button('Pause')).toBeHidden();
  await job.exited;
  expect(existsSync(`/proc/${pid}`)).toBe(false);

  await test.step('the charts share a cursor and a zoom', async () => {
    await page.reload();
    await jobPage.readingAt('CPU', 2);
    await expect(jobPage.plot('Memory')).toHaveAttribute('aria-valuenow', '2');
    await jobPage.drag('CPU', 0.4, 0.9);
    await expect(page).toHaveURL(/from=\d+&to=\d+/);
    const from = new URL(page.url()).searchParams.get('from') ?? '';
    await expect(jobPage.plot('Memory')).toHaveAttribute('aria-valuemin', from);
    await jobPage.button(/^Reset zoom/).click();
    await expect(jobPage.plot('Memory')).toHaveAttribute('aria-valuemin', '0');
  });
});

test('a job appears at its address, and its output is folded, coloured and whole', async ({
  page,
  scansion,
  jobPage,
}) => {
  await page.goto(scansion.link.replace('/?', '/jobs/later?'));
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('This job cannot be shown');
  // The job stops in the middle of a character until the page has shown what came before.
  const script = String.raw`printf '10%%\r50%%\r100%%\n\033[31mred\033[0m\n\305'
    until [ -e go ]; do sleep 0.1; done
    printf '\274\n'`;
  await scansion.run(['sh', '-c', script], ['--log', '--name', 'later']);
  await expect(jobPage.output.getByText('red')).toHaveCSS('color', 'rgb(255, 138, 128)');
  writeFileSync(join(scansion.directory, 'go'), '');
  await expect(jobPage.output).toHaveText('100%\nred\nż');
});

test('hostile names stay text', async ({ page, scansion, jobPage, homePage }) => {
  const hostile = '<img src=x onerror=alert(1)>';
  // The kernel keeps 15 characters of a program's name.
  const program = '<img src=x>';
  copyFileSync(findProgram('sh') ?? '', join(scansion.directory, program));
  const argv = [`./${program}`, '-c', `echo '${hostile}'; sleep 300; true`];
  await page.goto((await scansion.run(argv, ['--log', '--name', hostile, '--label', `note=${hostile}`])).link);
  const injected = page.locator('img[src="x"]');

  await expect(page.getByRole('heading', { level: 1 })).toHaveText(hostile);
  await expect(jobPage.output).toHaveText(hostile);
  await jobPage.panel('Processes').getByRole('button', { name: program }).click();
  await expect(page).toHaveURL(/focus=/);
  await expect(jobPage.panel('Timeline')).toBeHidden();
  await expect(page.getByRole('heading', { name: `Timeline of ${program}[` })).toBeVisible();
  await expect(jobPage.chart('Host memory')).toBeHidden();
  await jobPage.plot('CPU').hover();
  await expect(jobPage.tooltip).toBeVisible();
  await expect(injected).toHaveCount(0);

  await page.getByRole('link', { name: 'Overview' }).click();
  await expect(homePage.jobNames).toHaveText([hostile]);
  await expect(injected).toHaveCount(0);
});

test('an attached job is left running, which is no alarm', async ({ page, scansion, jobPage }) => {
  const sleeper = spawn('sleep', ['300'], { stdio: 'ignore' });
  try {
    const job = await scansion.attach(sleeper.pid ?? 0);
    await page.goto(job.link);
    await jobPage.button('Stop watching').click();
    await jobPage.button('Leave it running').click();
    await expect(jobPage.header).toContainText('Unwatched');
    await expect(jobPage.headline).toContainText('left running');
    await job.exited;
    expect([sleeper.exitCode, sleeper.signalCode]).toEqual([null, null]);
  } finally {
    sleeper.kill();
  }
});
