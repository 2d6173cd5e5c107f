// Any user can read a browser's command line. So the browser is given a private file, which leads on to the link.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Endpoint } from '@scansion/client/endpoint';
import { CACHE_DIRECTORY } from '@scansion/client/home';
import { tell } from '@scansion/client/terminal';
import { messageOf } from '@scansion/protocol';
import { HANDOVER_SECONDS } from '@scansion/protocol/ticket';
import { signInLink } from './links.ts';

function findOpener(): string | undefined {
  const { BROWSER, DISPLAY, WAYLAND_DISPLAY, WSL_DISTRO_NAME } = process.env;
  if (BROWSER) return BROWSER;
  if (process.platform === 'darwin') return 'open';
  if (WSL_DISTRO_NAME) return 'wslview';
  // With no display, xdg-open would start a text browser in this terminal.
  return DISPLAY || WAYLAND_DISPLAY ? 'xdg-open' : undefined;
}

function writeRedirect(link: string): string {
  const directory = join(CACHE_DIRECTORY, 'open');
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  for (const earlier of readdirSync(directory).map((name) => join(directory, name))) {
    const writtenAt = statSync(earlier, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (Date.now() - writtenAt > HANDOVER_SECONDS * 1000) rmSync(earlier, { force: true });
  }
  const target = link.replace(/[&"<]/g, (letter) => `&#${letter.charCodeAt(0)};`);
  const head = `<meta charset="utf-8"><meta http-equiv="refresh" content="0;url=${target}"><title>Scansion</title>`;
  const path = join(directory, `${randomUUID()}.html`);
  writeFileSync(path, `<!doctype html>${head}<a href="${target}">Open Scansion</a>\n`, { mode: 0o600, flag: 'wx' });
  return path;
}

/** Callers print a link too, so a machine with no browser is no error. */
export function openInBrowser(endpoint: Endpoint, path: string): void {
  const opener = findOpener();
  if (!opener) return;
  try {
    const file = writeRedirect(signInLink(endpoint, path, HANDOVER_SECONDS));
    spawn(opener, [pathToFileURL(file).href], { detached: true, stdio: 'ignore' })
      .on('error', () => {})
      .unref();
  } catch (error) {
    tell(`Cannot open a browser (${messageOf(error)}). Paste the link into one.`);
  }
}
