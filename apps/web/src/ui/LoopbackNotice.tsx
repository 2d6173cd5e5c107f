import { Notice } from './Notice.tsx';

const LOOPBACK = /^(localhost|.*\.localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;

/** Goes with an address that is meant for another machine. */
export function LoopbackNotice() {
  if (!LOOPBACK.test(window.location.hostname)) return null;
  return (
    <Notice tone="warning">
      <strong>Only this machine can reach {window.location.host}.</strong> For another one, restart the server with{' '}
      <code>scansion serve --host 0.0.0.0</code>, and put the name of its machine in the address. On a network that you
      do not trust, keep the address and use an SSH tunnel.
    </Notice>
  );
}
