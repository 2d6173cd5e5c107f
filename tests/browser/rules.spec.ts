import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import type { BrowserPlace } from '../support/browser-place.ts';
import { test } from '../support/playwright.ts';
import { sleepingFarm } from '../support/workloads.ts';

const HOSTILE = '<img src=x onerror=alert(1)>';

/** It asks too much of a farm ever to fire, and outranks the built-in rules once it does. */
const NAPS = `# ${HOSTILE}
id: naps
priority: 10
pattern: farm
let:
  target: farm.workers + 2
when: farm.busyShare > 0.5 && farm.workers > 100
say: "${HOSTILE} {farm.workers} is too few."
action: { knob: workers, value: target }
`;

function importRule(scansion: BrowserPlace, text: string): Promise<string> {
  writeFileSync(join(scansion.directory, 'naps.yaml'), text);
  return scansion.output('rules', 'import', 'naps.yaml');
}

test('a rule is edited, fixed, replayed and saved; it fires, is applied, and is restored', async ({
  page,
  scansion,
  jobPage,
  rulePages: rules,
}) => {
  const [job] = await Promise.all([
    scansion.run(sleepingFarm(scansion.directory), ['--name', HOSTILE]),
    importRule(scansion, NAPS),
  ]);
  await page.goto(job.link);

  await test.step('the editor is fetched only when a rule is opened', async () => {
    await rules.openList();
    await expect(rules.row('naps')).toContainText(HOSTILE);
    const fetched = page.waitForRequest(/RulePage.*\.js$/);
    await rules.row('naps').getByRole('link').click();
    await fetched;
  });

  await test.step('the job’s values show which part of the condition is false', async () => {
    await expect(rules.value('target')).toHaveText('3');
    await expect(rules.part('farm.busyShare > 0.5')).toContainText('true');
    await expect(rules.panel('Outcome')).toContainText('farm.workers > 100 is false');
  });

  await test.step('a mistake is underlined, and cannot be saved', async () => {
    await rules.rewrite('when', 'farm.busyShare > 0.5 && farm.wrkers < 2');
    await expect(rules.underlined).toHaveText('farm.wrkers');
    await expect(rules.problems).toContainText(/Did you mean "farm.workers".*line 7, column 31/);
    await rules.button('Save').click();
    await expect(page.getByRole('alert')).toContainText('The saved rule stays in force');
  });

  await test.step('completion and hover come from the catalogue and the job', async () => {
    await rules.rewrite('when', 'farm.busyShare > 0.5 && 2 > farm.');
    await page.keyboard.type('wor');
    await page.getByRole('option', { name: /^farm\.workers/ }).click();
    await expect(rules.panel('Outcome')).toContainText('Would fire, and ask for workers = 3');
    await expect(rules.underlined).toHaveCount(0);
    await rules.editor.getByText('farm.workers').first().hover();
    await expect(rules.hint).toContainText(/Tasks that the farm may run at once.*On this job 1/);
  });

  await test.step('replay sets the draft beside the saved version, and a moment becomes a test', async () => {
    await rules.replay.getByText('Last fifty jobs').click();
    await expect(rules.replay).toContainText('would have fired on this job. It differs from the saved version.');
    const strip = rules.replay.getByRole('slider', { name: `Moment of ${HOSTILE}` });
    const capture = rules.replay.getByRole('button', { name: /^Make .* a test$/ });
    let answer = () => {};
    const held = new Promise<void>((resolve) => {
      answer = resolve;
    });
    await page.route('**/drafts/inspect', (route) => held.then(() => route.continue()));
    await strip.press('PageDown');
    await expect(strip).toHaveAttribute('aria-valuetext', /Draft: workers = 3\. Saved: quiet/);
    await expect(capture, 'the values on show are still those of another moment').toBeDisabled();
    answer();
    await capture.click();
    await expect(rules.editor).toContainText(/expect:.*workers: 3/);
    await expect(rules.status).toContainText('1 test passing');
    await rules.expectSoundLooks();
  });

  await test.step('once saved it fires on the running job, and its advice is applied', async () => {
    await page.getByLabel('Note for this version').fill(HOSTILE);
    await rules.editor.press('Control+s');
    await expect(rules.status).toContainText('Saved as version 2');
    await page.getByRole('link', { name: 'Open job' }).click();
    await expect(jobPage.recommendation).toContainText('Raise workers from 1 to 3');
    await expect(jobPage.panel('Findings')).toContainText(`${HOSTILE} 1 is too few.`);
    await jobPage.button('Apply').click();
    await expect(jobPage.figure(jobPage.knob('workers'), 'Actual')).toHaveText('3');
  });

  await test.step('the finding leads back to the rule, whose record has the action', async () => {
    const finding = jobPage.panel('Findings').getByRole('listitem').filter({ hasText: 'is too few' });
    await expect(finding).toContainText('Held');
    await finding.getByRole('link', { name: 'Rule naps' }).click();
    await expect(page).toHaveURL(new RegExp(`/rules/naps\\?job=${job.id}&at=`));
    await expect(rules.value('farm.workers')).toHaveText('1');
    await jobPage.tab('Track record').click();
    await expect(jobPage.figure(rules.panel('How it has done'), 'Applied')).toHaveText('1');
  });

  await test.step('the old version is compared and restored', async () => {
    await jobPage.tab('Versions').click();
    await expect(rules.versions.getByRole('link', { name: 'Version 2' })).toContainText(/operator.*<img src=x/);
    await rules.versions.getByRole('link', { name: 'Version 1' }).click();
    await expect(rules.versions.locator('.cm-changedLine')).toContainText(['farm.workers > 100']);
    await rules.button('Restore version 1').click();
    await expect(rules.status).toContainText('Version 3 is in force');
    await expect(rules.editor).toContainText('farm.workers > 100');
    await expect(page.locator('img[src="x"]')).toHaveCount(0);
  });
});

test('a draft survives a reload and another expert’s save, and a built-in rule is reset', async ({
  page,
  scansion,
  rulePages: rules,
  consoleErrors,
}) => {
  consoleErrors.allow(/status of 409/);
  const token = (await scansion.output('token', 'create', 'night-shift', '--role', 'operator')).trim();
  await page.goto(scansion.link);
  await page.goto(`${scansion.url}/rules/master-bound`);
  await rules.rewrite('for', '7s');
  await page.reload();
  await expect(rules.editor).toContainText('for: 7s');
  await expect(rules.status).toContainText('Unsaved draft');

  const theirs = await scansion.call('POST /rules/master-bound/mode', { mode: 'shadow', base: 0 }, token);
  expect(theirs.status).toBe(200);
  await rules.button('Save').click();
  await expect(rules.dialog).toContainText('Version 1 was saved by night-shift');
  await expect(rules.dialog.locator('.cm-deletedLine')).toContainText(['mode: shadow']);
  await expect(rules.dialog.locator('.cm-changedLine')).toContainText(['for: 7s']);
  await expect(rules.dialog).toHaveCSS('opacity', '1');
  await rules.expectSoundLooks();
  await rules.button('Combine both').click();
  await rules.button('Save').click();
  await expect(rules.status).toContainText('Saved as version 2');
  await expect(rules.editor).toContainText(/mode: shadow.*for: 7s/);
  await expect(rules.panel('The saved rule')).toContainText('built in, changed');

  await rules.button('Reset').click();
  await rules.button('Reset the rule').click();
  await expect(rules.button('Mode of master-bound: Act')).toBeVisible();
  await expect(rules.editor).not.toContainText('for: 7s');
});

test('an operator adds a model, a mode and a threshold, which a viewer sees and cannot change', async ({
  page,
  scansion,
  rulePages: rules,
  consoleErrors,
}) => {
  const [job, viewer] = await Promise.all([
    scansion.run(sleepingFarm(scansion.directory)),
    scansion.output('token', 'create', 'wall', '--role', 'viewer'),
  ]);
  await page.goto(job.link);
  await rules.openList();
  await page.getByLabel('Threshold of io-blocking').fill('45');
  await rules.button('Save thresholds').click();
  await expect(page.getByText('Saved, and in force')).toBeVisible();
  await rules.setMode('slow-stage', 'Off');
  await expect(rules.row('slow-stage')).toContainText('Not running');
  await expect(page.getByRole('menu')).toBeHidden();
  await rules.expectSoundLooks();

  await rules.button('New rule').click();
  await page.getByRole('menuitem', { name: 'Your own model' }).click();
  await rules.rewrite('id', 'rounds');
  await rules.button('Save').click();
  await expect(page).toHaveURL(/\/rules\/rounds/);

  consoleErrors.allow(/status of 401/);
  await page.evaluate(() => localStorage.clear());
  await page.reload();
  await rules.signIn(viewer.trim());
  await expect(page.getByRole('figure').filter({ hasText: 'time by workers is least at 4' })).toBeVisible();
  await expect(rules.replay).toContainText('The saved version does the same');
  await rules.editor.pressSequentially('typed');
  await expect(rules.editor).not.toContainText('typed');
  const controls = rules.button(/^(Save.*|Discard|Remove|Reset.*|New rule|Mode of .*|Make .* a test)$/);
  await expect(controls).toHaveCount(0);
  await rules.openList();
  await expect(rules.row('rounds')).toContainText('Shadow');
  await expect(rules.panel('The search’s thresholds')).toContainText('45%');
  await expect(controls).toHaveCount(0);
});
