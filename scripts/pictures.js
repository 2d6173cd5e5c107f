// Takes the README's pictures from the real demo, in a real browser. It needs a build, and a quiet machine.
//   node scripts/pictures.js [FOLDER]     FOLDER also gets a screenshot of every caption
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { chromium } from '@playwright/test';

const [everyCaption] = process.argv.slice(2);
const DRAWING_MS = 1800;
/** The caption at which each is taken. One that never comes fails the script, so no picture shows a failed scene. */
const PICTURES = [
  { name: 'match', at: /is the only host that can take the job/ },
  { name: 'gain', at: /^Changing workers .* helped/ },
];

const home = mkdtempSync(join(tmpdir(), 'scansion-pictures-'));
const executablePath = spawnSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).stdout.trim() || undefined;
const browser = await chromium.launch({ executablePath });
const context = await browser.newContext({ viewport: { width: 1440, height: 900 } });
const page = await context.newPage();
const env = { PATH: process.env.PATH, SCANSION_HOME: home };
const demo = spawn(process.execPath, ['dist/scansion.js', 'demo'], { env, stdio: ['ignore', 'pipe', 'inherit'] });
const exited = once(demo, 'exit');

/**
 * Chromium's own encoder makes a WebP, which is smaller than a PNG.
 * @param {import('@playwright/test').Page} shown
 */
async function capture(shown) {
  const session = await context.newCDPSession(shown);
  const { data } = await session.send('Page.captureScreenshot', { format: 'webp', quality: 85 });
  await session.detach();
  return Buffer.from(data, 'base64');
}

const taken = new Map();
try {
  let count = 0;
  for await (const line of createInterface(demo.stdout)) {
    console.log(line.replace(/token=\S+/, '…'));
    const link = line.match(/http:\S+/)?.[0];
    if (link) await page.goto(link);
    if (!line.startsWith(' ')) continue;
    const picture = PICTURES.find(({ at }) => at.test(line.trim()));
    if (picture || everyCaption) await page.waitForTimeout(DRAWING_MS);
    if (picture) taken.set(picture.name, await capture(page));
    if (everyCaption) {
      mkdirSync(everyCaption, { recursive: true });
      writeFileSync(join(everyCaption, `${String(++count).padStart(2, '0')}.png`), await page.screenshot());
    }
    if (line.includes('Ctrl-C')) break;
  }
} finally {
  await browser.close();
  demo.kill('SIGINT');
  await exited;
  rmSync(home, { recursive: true, force: true });
}

for (const { name } of PICTURES) {
  if (taken.has(name)) writeFileSync(`docs/${name}.webp`, taken.get(name));
  else {
    console.error(`The scene for ${name}.webp did not come about. Try again on a quiet machine.`);
    process.exitCode = 1;
  }
}
