import { expect } from '@playwright/test';
import { allowedCpus } from '../support/cpus.ts';
import { test } from '../support/playwright.ts';
import { sleepingFarm, unevenPipeline } from '../support/workloads.ts';

const LONG = `a_long_name_${'without_any_spaces_'.repeat(3)}`;

test('no page scrolls sideways at 320 px', async ({ page, scansion, homePage: screen }) => {
  const naming = ['--name', LONG, '--label', `site=${LONG}`];
  scansion.agent(LONG.slice(0, 40), allowedCpus()[0] ?? 0);
  const [farm, pipeline, failed] = await Promise.all([
    scansion.run(sleepingFarm(scansion.directory), ['--log', ...naming]),
    scansion.run(unevenPipeline(scansion.directory)),
    scansion.run(['sh', '-c', `sleep 2; exit 1 # ${LONG}`], naming),
  ]);
  const job = { name: LONG, command: ['true'], require: [`host.name == "${LONG}"`] };
  const queued = await scansion.post<{ id: string }>('/jobs', { job });
  await scansion.post('/links', { name: LONG });
  await page.setViewportSize({ width: 320, height: 700 });
  await page.goto(scansion.link);
  await expect(screen.panel('Jobs')).toContainText('Failed');

  // Each address, with a text that shows once its page has its data.
  const pages = {
    '/': 'Queued',
    '/?share=wall': 'Shows commands',
    [`/jobs/${farm.id}`]: 'Recommended',
    [`/jobs/${farm.id}?view=search`]: 'Recommended',
    [`/jobs/${farm.id}?view=code`]: 'Profile now',
    [`/jobs/${farm.id}?view=explore`]: 'Recommended',
    [`/jobs/${farm.id}?at=2`]: 'Go live',
    [`/jobs/${pipeline.id}`]: 'replicas.resize',
    [`/jobs/${failed.id}`]: 'To see it here next time',
    [`/jobs/${queued.id}`]: 'Requires',
    [`/compare?a=${failed.id}&b=${farm.id}`]: 'Busy workers',
    [`/compare?b=${pipeline.id}`]: 'A is the baseline',
    '/hosts': LONG.slice(0, 40),
    [`/hosts?host=${LONG.slice(0, 40)}`]: 'Offers',
    '/hosts?add=host': 'Name of the token',
    '/matches': LONG,
    '/submit': 'Memory',
    '/submit?from=file': 'YAML',
    '/rules': 'too-few-workers',
    [`/rules/too-few-workers?job=${farm.id}`]: 'Valid',
    '/rules/new': 'Not saved yet',
    '/wall': LONG,
    '/nowhere': 'There is no page',
  };
  for (const [address, text] of Object.entries(pages)) {
    await page.goto(scansion.url + address);
    await expect(page.getByText(text).filter({ visible: true }).first(), address).toBeVisible();
    await expect.poll(() => screen.sidewaysScrollPixels(), address).toBe(0);
  }
});
