// This tab as a follower. It goes where the presenter goes until its own reader goes somewhere else.
import { isAppPath } from '@scansion/protocol';
import { useEffect, useRef } from 'react';
import { useLocation, useNavigate, useNavigationType } from 'react-router';
import { create } from 'zustand';
import { createJSONStorage, persist } from 'zustand/middleware';

/** A page also rewrites its address by itself, as a playback does. This soon after an input, it was the reader. */
const INPUT_MS = 400;
const INPUTS = ['input', 'pointerup', 'keydown'];

/** It outlasts a reload, and a presenter, so that an unattended screen picks up the next one. */
export const useFollower = create(
  persist(() => ({ isOn: false }), { name: 'scansion-following', storage: createJSONStorage(() => sessionStorage) }),
);

let inputAtMs = -Infinity;

export function follow(isOn: boolean): void {
  inputAtMs = -Infinity;
  useFollower.setState({ isOn });
}

if (new URLSearchParams(window.location.search).has('follow')) follow(true);

function useLeaving(): void {
  const location = useLocation();
  const kind = useNavigationType();
  const seen = useRef(location);
  useEffect(() => {
    const note = () => {
      inputAtMs = performance.now();
    };
    for (const name of INPUTS) window.addEventListener(name, note, true);
    return () => {
      for (const name of INPUTS) window.removeEventListener(name, note, true);
    };
  }, []);
  useEffect(() => {
    if (seen.current === location) return;
    seen.current = location;
    const wasReader = kind !== 'REPLACE' || (!location.state?.isFollowed && performance.now() - inputAtMs < INPUT_MS);
    if (wasReader) follow(false);
  }, [location, kind]);
}

export function useFollowing(target: string | undefined): void {
  useLeaving();
  const isOn = useFollower((follower) => follower.isOn);
  const { pathname } = useLocation();
  const navigate = useNavigate();
  const go = useRef<(path: string) => void>(() => {});
  useEffect(() => {
    go.current = (path) => {
      const preventScrollReset = path.split(/[?#]/)[0] === pathname;
      // Replacing leaves Back with the reader's own pages, and adds nothing to the history in a day of following.
      void navigate(path, { replace: true, preventScrollReset, state: { isFollowed: true } });
    };
  });
  useEffect(() => {
    if (isOn && target !== undefined && isAppPath(target)) go.current(target);
  }, [isOn, target]);
}
