import { expect } from '@playwright/test';
import { test } from './support/fixtures.ts';

test('the list starts empty, fills by itself, and is searched from its address', async ({
  page,
  scansion,
  homePage,
}) => {
  await page.goto(scansion.link);
  await expect(homePage.idleness).toHaveText(/cores? (is|are) (idle|busy)/);
  await expect(homePage.panel('Jobs')).toContainText('scansion run -- ');

  await scansion.run(['true'], ['--name', 'render frames']);
  await scansion.run(['false'], ['--name', 'render audio']);
  await scansion.run(['sleep', '300'], ['--name', 'backup']);
  await expect(homePage.jobNames).toHaveText(['backup', 'render audio', 'render frames']);

  await homePage.search.pressSequentially('render');
  await expect(homePage.jobNames).toHaveText(['render audio', 'render frames']);
  await homePage.stateFilter.selectOption('Failed');
  await expect(page).toHaveURL(/\?search=render&state=failed$/);
  await page.reload();
  await expect(homePage.search).toHaveValue('render');
  await expect(homePage.jobNames).toHaveText(['render audio']);

  await homePage.search.fill('no such job');
  await homePage.button('Show all jobs').click();
  await expect(homePage.search).toHaveValue('');
  await homePage.jobNames.filter({ hasText: 'render audio' }).click();
  await expect(homePage.panel('Job')).toContainText(/render audio.*Failed.*exit code 1/);
});
