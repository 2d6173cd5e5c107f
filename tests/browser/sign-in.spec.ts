import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import type { ViewerLink } from '@scansion/protocol';
import { test } from '../support/playwright.ts';

test('a logged link leads to `open`, whose browser shows nothing to a command line or to another port', async ({
  page,
  context,
  scansion,
  jobPage,
  consoleErrors,
}) => {
  consoleErrors.allow(/status of 401/);
  const job = await scansion.run(['sleep', '100'], ['--name', 'private']);
  const address = `${scansion.url}/jobs/${job.id}`;
  await page.goto(address);
  await expect(page.getByText(`scansion open ${job.id}`)).toBeVisible();

  const [opener, opened] = ['browser', 'opened'].map((name) => join(scansion.directory, name));
  writeFileSync(opener, '#!/bin/sh\necho "$1" >opened.new; mv opened.new opened', { mode: 0o755 });
  scansion.env = { BROWSER: opener };
  await scansion.output('open', job.id);
  await expect.poll(() => existsSync(opened)).toBe(true);
  const argument = readFileSync(opened, 'utf8').trim();
  expect(argument).toMatch(/^file:[^?#]+$/);
  await page.goto(argument, { waitUntil: 'commit' });
  await expect(jobPage.header).toContainText('private');
  await expect(page).toHaveURL(address);

  const heard: IncomingHttpHeaders[] = [];
  const neighbour = createServer(({ headers }, response) => response.end(String(heard.push(headers))));
  await once(neighbour.listen(0, '127.0.0.1'), 'listening');
  const tab = await context.newPage();
  try {
    await tab.goto(`http://127.0.0.1:${(neighbour.address() as AddressInfo).port}/`);
    expect(await tab.evaluate(() => localStorage.length)).toBe(0);
    expect(heard[0]).not.toHaveProperty('cookie');
  } finally {
    neighbour.close().closeAllConnections();
  }

  await tab.goto(`${address}#sign-in=wrong`);
  await expect(tab.getByText('Live', { exact: true }).first()).toBeVisible();
  await tab.close();
});

test('where a page may store nothing, its link still signs it in', async ({ page, scansion }) => {
  await page.addInitScript(() => {
    Storage.prototype.setItem = () => {
      throw new DOMException('Full', 'QuotaExceededError');
    };
  });
  await page.goto(scansion.link);
  await expect(page.getByText('Live', { exact: true })).toBeVisible();
});

test('a link named .. is revoked from the page', async ({ page, scansion }) => {
  await scansion.post('/links', { name: '..' });
  await page.goto(`${scansion.link}&share=wall`);
  const row = page.getByRole('group', { name: '..' });
  await row.getByRole('button', { name: 'Revoke' }).click();
  await row.getByRole('button', { name: 'Revoke, and end its pages' }).click();
  await expect(row).toHaveCount(0);
  expect(await scansion.get('/links')).toEqual({ links: [] });
});

test("a viewer link never replaces an operator's sign-in, and counts once they sign out", async ({
  page,
  scansion,
}) => {
  const { path } = await scansion.post<ViewerLink>('/links', { name: 'lobby' });
  await page.goto(scansion.link);
  await expect(page.getByRole('button', { name: 'Share the wall' })).toBeVisible();
  await page.goto(scansion.url + path);
  await expect(page.getByText('You are still signed in as operator')).toBeVisible();
  await Promise.all([
    page.waitForEvent('load'),
    page.getByRole('button', { name: 'Sign out and use the link' }).click(),
  ]);
  await page.goto(scansion.url);
  await expect(page.getByText('View only')).toBeVisible();
});
