// This tab as the presenter: it tells the server its address at each change, and again before the lease runs out.
import { messageOf, PRESENTER_LEASE_SECONDS, Refusal } from '@scansion/protocol';
import { useEffect } from 'react';
import { create } from 'zustand';
import { put, remove } from '../../api/request.ts';
import { useContact } from '../../live/connection.ts';
import { follow } from './follower.ts';

const RENEW_MS = (PRESENTER_LEASE_SECONDS * 1000) / 4;

/** `randomUUID` needs https, which a server on a LAN seldom has. */
export const TAB_ID = crypto.getRandomValues(new Uint32Array(2)).join('-');

export const usePresenter = create<{ isOn: boolean; problem: string | null }>(() => ({ isOn: false, problem: null }));

let shownPath = '/';
let sentAtMs = -Infinity;
let isDue = false;
/** One request at a time, so that an older address cannot overtake a newer one, or the end. */
let requests: Promise<unknown> = Promise.resolve();

function fail(error: unknown): void {
  const code = error instanceof Refusal ? error.code : 'unavailable';
  // The next renewal starts it again once the server is back.
  if (code === 'unavailable') return;
  usePresenter.setState({ isOn: false, problem: code === 'conflict' ? null : messageOf(error) });
}

function announce(takeOver = false): void {
  if (isDue && !takeOver) return;
  isDue = true;
  requests = requests.then(async () => {
    [isDue, sentAtMs] = [false, performance.now()];
    if (usePresenter.getState().isOn)
      await put(['presentation'], { id: TAB_ID, path: shownPath, takeOver }).catch(fail);
  });
}

const sayGoodbye = () => remove(['presentation'], { id: TAB_ID }).catch(() => {});

export function startPresenting({ takeOver }: { takeOver: boolean }): void {
  follow(false);
  usePresenter.setState({ isOn: true, problem: null });
  announce(takeOver);
}

export function stopPresenting(): void {
  usePresenter.setState({ isOn: false, problem: null });
  requests = requests.then(sayGoodbye);
}

export function useAnnouncements(path: string): void {
  const isOn = usePresenter((presenter) => presenter.isOn);
  useEffect(() => {
    shownPath = path;
    if (usePresenter.getState().isOn) announce();
  }, [path]);
  useEffect(() => {
    if (!isOn) return;
    const close = () => {
      usePresenter.setState({ isOn: false });
      void sayGoodbye();
    };
    window.addEventListener('pagehide', close);
    // A hidden tab's timers may fire once a minute, but the server's frames still come every second.
    const stopRenewing = useContact.subscribe(() => performance.now() - sentAtMs > RENEW_MS && announce());
    return () => {
      window.removeEventListener('pagehide', close);
      stopRenewing();
    };
  }, [isOn]);
}
