import { spawn } from 'node:child_process';

function findOpener(): string | undefined {
  const { BROWSER, DISPLAY, WAYLAND_DISPLAY, WSL_DISTRO_NAME } = process.env;
  if (BROWSER) return BROWSER;
  if (process.platform === 'darwin') return 'open';
  if (WSL_DISTRO_NAME) return 'wslview';
  // With no display, xdg-open would start a text browser in this terminal.
  return DISPLAY || WAYLAND_DISPLAY ? 'xdg-open' : undefined;
}

/** Callers print the link too, so a machine with no browser is no error. */
export function openInBrowser(link: string): void {
  const opener = findOpener();
  if (!opener) return;
  spawn(opener, [link], { detached: true, stdio: 'ignore' })
    .on('error', () => {})
    .unref();
}
