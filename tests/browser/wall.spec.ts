import { expect, type Page } from '@playwright/test';
import { SERVER_DOWN, test } from '../support/playwright.ts';
import { sleepingFarm } from '../support/workloads.ts';
import { WallPage } from './pages/wall-page.ts';

const HD = { width: 1920, height: 1080 };
const UHD = { width: 3840, height: 2160 };

test('a viewer link shows the story on a wall that fits, hides commands, and ends when revoked', async ({
  page,
  browser,
  scansion,
  consoleErrors,
}) => {
  const wall = new WallPage(page);
  await page.setViewportSize(HD);

  const link = await test.step('an operator makes the link, and tries it without losing their sign-in', async () => {
    await page.goto(scansion.link);
    await wall.button('Share the wall').click();
    await page.getByRole('textbox', { name: 'Name' }).fill('lobby');
    await wall.button('Make a link').click();
    const made = await page.getByRole('group', { name: 'lobby' }).locator('code').innerText();
    await page.goto(made);
    await wall.button('Stay signed in').click();
    await expect(wall.spotlight).toContainText('All quiet');
    return made;
  });

  const farm = await scansion.run(sleepingFarm(scansion.directory), ['--log', '--name', 'tiles']);
  await test.step('the link needs no login, and sees the advice with no button', async () => {
    const lobby = await browser.newPage();
    await lobby.goto(link);
    await expect(new WallPage(lobby).spotlight).toContainText('Raise workers from 1');
    await expect(lobby.getByRole('button', { name: /Apply|Share/ })).toHaveCount(0);
    await lobby.close();
  });

  await test.step('the operator applies the advice from the wall, and leaves the screen to the link', async () => {
    await expect(wall.spotlight).toContainText('Raise workers from 1');
    await wall.button('Apply').click();
    await expect(wall.panel('Tuning')).toContainText(/tiles.*workers 1 → \d.*predicted [\d.]+×/);
    await page.goto(link);
    await wall.button('Sign out and use the link').click();
    await expect(page.getByRole('dialog')).toBeHidden();
    await expect(wall.spotlight).toContainText(/Measured.*Before[\d.]+ tasks\/sAfter[\d.]+ tasks\/s/);
  });

  await test.step('it fits, with more jobs and longer names than there is room for', async () => {
    await Promise.all([1, 2, 3, 4].map((n) => scansion.run(['sleep', '300'], ['--name', `${n}`.padEnd(200, 'W')])));
    await expect(wall.panel('Jobs')).toContainText('and 1 more running');
    for (const size of [UHD, HD]) {
      await page.setViewportSize(size);
      await expect.poll(() => wall.overflowing()).toEqual([]);
      expect(await wall.smallestText()).toBeGreaterThan(1 / 60);
    }
    expect(await wall.faultsInBothThemes()).toEqual([]);
  });

  await test.step("a job's page has no command and no output", async () => {
    await wall.panel('Tuning').getByRole('link').click();
    await expect(page).toHaveURL(new RegExp(farm.id));
    await expect(wall.panel('Output')).toContainText('This link hides');
    await expect(wall.panel('Processes')).toContainText('xargs');
    await expect(page.locator('body')).not.toContainText('naps.txt');
    await page.goBack();
  });

  await test.step('stale data is covered until the server is back', async () => {
    consoleErrors.allow(SERVER_DOWN);
    await expect(wall.spotlight).toBeVisible();
    await scansion.stop();
    await expect(wall.staleBanner).toContainText(/this is \d+ s old/);
    await scansion.serveAgain();
    await expect(wall.staleBanner).toBeHidden();
  });

  await scansion.output('link', 'revoke', 'lobby');
  await expect(page.getByRole('heading', { name: 'This link has ended' })).toBeVisible();
  await expect(page.locator('body')).not.toContainText('tiles');
});

/** A headless browser has no tab to hide behind, so the page is only told. */
function setVisibility(page: Page, value: DocumentVisibilityState): Promise<void> {
  return page.evaluate((value) => {
    Object.defineProperty(document, 'visibilityState', { value, configurable: true });
    document.dispatchEvent(new Event('visibilitychange'));
  }, value);
}

test('the overview says what needs attention, and a hidden tab counts what was missed', async ({
  page,
  context,
  scansion,
  homePage,
}) => {
  const notices: string[] = [];
  await context.grantPermissions(['notifications']);
  await page.exposeFunction('noticed', (title: string) => notices.push(title));
  await page.addInitScript(`window.Notification = new Proxy(Notification, {
    construct: (Real, args) => (noticed(args[0]), new Real(...args)),
  })`);
  await page.goto(scansion.link);
  const attention = homePage.panel('Needs attention');
  await expect(attention.getByRole('heading')).toHaveText('Nothing needs attention.');

  await setVisibility(page, 'hidden');
  await scansion.run(['false'], ['--name', 'checks']);
  await expect(page).toHaveTitle('(1) Overview · Scansion');
  await page.getByRole('switch', { name: 'Notify me' }).press('Space');
  await scansion.run(sleepingFarm(scansion.directory), ['--name', 'tiles']);
  await expect(page).toHaveTitle('(2) Overview · Scansion');
  await expect(page.locator('link[rel=icon]')).toHaveAttribute('href', /badged/);
  await expect.poll(() => notices).toEqual(['tiles']);

  await setVisibility(page, 'visible');
  await expect(page).toHaveTitle('Overview · Scansion');
  await expect(page.locator('link[rel=icon]')).not.toHaveAttribute('href', /badged/);
  await expect(attention.getByRole('heading')).toHaveText('tiles is held back, and 1 more needs attention.');
  await expect(attention.getByRole('listitem')).toHaveText([/tiles.*Raise workers/, /checks.*exit code 1/]);
  await homePage.expectSoundLooks();
});
