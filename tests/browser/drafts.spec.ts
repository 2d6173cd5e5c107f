import { expect } from '@playwright/test';
import { test } from '../support/playwright.ts';

test('a misspelt knob is a problem, and no discarded draft is lost', async ({ page, scansion, rulePages: rules }) => {
  await page.goto(scansion.link);
  await rules.openList();
  await page.getByRole('link', { name: 'too-few-workers', exact: true }).click();
  await rules.rewrite('action', '{ knob: wokers, value: 4 }');
  await expect(rules.problems).toContainText('There is no knob "wokers". Did you mean "workers"?');
  await expect(rules.underlined).toHaveText('wokers');
  await rules.button('Discard').click();
  await rules.rewrite('for', '9s');
  await rules.button('Discard').click();

  await page.reload();
  const aside = page.getByText('An earlier draft is set aside');
  await expect(aside).toContainText(['for: 9s', 'wokers']);
  await rules.rewrite('for', '7s');
  await aside.last().getByRole('button', { name: 'Bring it back' }).click();
  await expect(rules.editor).toContainText('wokers');
  await expect(aside).toContainText(['for: 7s', 'for: 9s']);
  await aside.first().getByRole('button', { name: 'Forget it' }).dblclick();
  await expect(aside).toHaveCount(1);
  await expect(aside).toContainText('for: 9s');
});
