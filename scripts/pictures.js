// Takes the README's pictures from the real demo, in a real browser. It needs a build, and a quiet machine.
//   node scripts/pictures.js [FOLDER]     FOLDER also gets a screenshot of every caption
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { chromium } from '@playwright/test';

const [everyCaption] = process.argv.slice(2);
const DRAWING_MS = 1800;
/** The caption at which each is taken. One that never comes fails the script, so no picture shows a failed scene. */
const PICTURES = [
  { name: 'gain', at: /^Changing workers .* helped/ },
  { name: 'wall', at: /^Changing workers .* helped/ },
];

const home = mkdtempSync(join(tmpdir(), 'scansion-pictures-'));
const executablePath = spawnSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).stdout.trim() || undefined;
const browser = await chromium.launch({ executablePath });
const context = await browser.newContext({ viewport: { width: 1440, height: 900 } });
const page = await context.newPage();
const wall = await context.newPage();
await wall.setViewportSize({ width: 1920, height: 1080 });
await wall.emulateMedia({ colorScheme: 'dark' });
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
    console.log(`${Math.round(performance.now() / 1000)} s`.padStart(5), line);
    const link = line.match(/http:\S+/)?.[0];
    if (link && line.startsWith('The dashboard')) {
      await page.goto(`${link}&token=${readFileSync(join(home, 'token'), 'utf8').trim()}`);
    }
    // No sooner, since to the agents a browser is an owner's load.
    if (line.endsWith('Its bottleneck')) await wall.goto(new URL('/wall', page.url()).href);
    if (!line.startsWith(' ')) continue;
    const due = PICTURES.filter(({ at }) => at.test(line.trim()));
    if (due.length > 0 || everyCaption) await page.waitForTimeout(DRAWING_MS);
    for (const { name, at } of due) {
      const shown = name === 'wall' ? wall : page;
      const picture = await capture(shown);
      // A slow browser may have drawn the next scene.
      if (await shown.getByText(at).first().isVisible()) taken.set(name, picture);
    }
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
