import { expect } from '@playwright/test';
import { test } from '../support/playwright.ts';
import { Screen } from './pages/screen.ts';

test('a viewer follows the presenter, leaves and comes back', async ({ page, browser, scansion }) => {
  const [job, token] = await Promise.all([
    scansion.run(['sleep', '60'], ['--name', 'nap']),
    scansion.output('token', 'create', 'room', '--role', 'viewer'),
  ]);
  const presenterPage = await browser.newPage();
  const [presenter, follower] = [new Screen(presenterPage), new Screen(page)];
  const bar = follower.panel('Presentation');
  await Promise.all([
    presenterPage.goto(`${job.link}&from=0&to=5`),
    page.goto(`${scansion.url}/?token=${token.trim()}`),
  ]);
  await expect(page.getByText('View only')).toBeVisible();
  await expect(follower.button('Present')).toHaveCount(0);

  await test.step('the page, the zoom and the tab are followed', async () => {
    await presenter.button('Present').click();
    await expect(bar).toContainText('operator is presenting');
    await expect(follower.button('Take over')).toHaveCount(0);
    await follower.button('Follow').click();
    await expect(page).toHaveURL(`${scansion.url}/jobs/${job.id}?from=0&to=5`);
    await presenterPage.getByRole('tab', { name: 'Search' }).click();
    await expect(page.getByRole('tab', { name: 'Search' })).toHaveAttribute('aria-selected', 'true');
    await expect(bar).toContainText('Following operator');
  });

  await test.step('a wall keeps to the job that is shown', async () => {
    const wall = await page.context().newPage();
    const spotlight = new Screen(wall).panel('Spotlight');
    const failed = await scansion.run(['false'], ['--name', 'newer']);
    await failed.exited;
    await wall.goto(`${scansion.url}/wall`);
    await expect(wall.getByRole('link', { name: 'newer' })).toHaveCount(1);
    await expect(spotlight.getByRole('link')).toHaveText('nap');
    await wall.close();
  });

  await test.step('a link leaves, and so does the button', async () => {
    await page.getByRole('link', { name: 'Hosts', exact: true }).click();
    await follower.button('Follow').click();
    await expect(page).toHaveURL(presenterPage.url());
    await follower.button('Leave').click();
    await expect(bar).toContainText('operator is presenting');
    await follower.button('Follow').click();
  });

  await test.step('another presenter takes over, with a caption, and is taken over in turn', async () => {
    const caption = { title: 'Hosts', text: '<b>None yet</b>', step: { number: 2, count: 3 } };
    const data = { id: 'tour', presenter: 'the tour', path: '/hosts', caption, takeOver: true };
    await scansion.request('PUT /presentation', data);
    await expect(bar).toContainText('Step 2 of 3<b>None yet</b>');
    await expect(page).toHaveURL(/\/hosts$/);
    await follower.expectSoundLooks();
    await presenter.button('Take over').click();
    await expect(page).toHaveURL(presenterPage.url());
  });

  await test.step('a presenter who leaves the site stops at once', async () => {
    await presenterPage.goto('about:blank');
    await expect(bar).toHaveCount(0, { timeout: 6000 });
    await presenterPage.close();
  });
});
