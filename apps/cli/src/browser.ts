import { spawn } from 'node:child_process';

/** Other users can read a browser's command line for as long as it runs, so the link there lasts only this long. */
const LINK_SECONDS = 120;

function findOpener(): string | undefined {
  const { BROWSER, DISPLAY, WAYLAND_DISPLAY, WSL_DISTRO_NAME } = process.env;
  if (BROWSER) return BROWSER;
  if (process.platform === 'darwin') return 'open';
  if (WSL_DISTRO_NAME) return 'wslview';
  // With no display, xdg-open would start a text browser in this terminal.
  return DISPLAY || WAYLAND_DISPLAY ? 'xdg-open' : undefined;
}

/** Callers print a link too, so a machine with no browser is no error. */
export function openInBrowser(linkFor: (lifeSeconds: number) => string): void {
  const opener = findOpener();
  if (!opener) return;
  spawn(opener, [linkFor(LINK_SECONDS)], { detached: true, stdio: 'ignore' })
    .on('error', () => {})
    .unref();
}
