import { useCallback } from 'react';
import { useSearchParams } from 'react-router';

type Changes = Record<string, string | number | undefined>;

/** The view's state, kept in the address. A value that is undefined or empty is removed. */
export function useUrlState() {
  const [params, setParams] = useSearchParams();
  const change = useCallback(
    (changes: Changes, { replace = false } = {}) => {
      // Read from the address, which is ahead of `params` when two changes come before a render.
      const next = new URLSearchParams(window.location.search);
      for (const [name, value] of Object.entries(changes)) {
        if (value === undefined || value === '') next.delete(name);
        else next.set(name, String(value));
      }
      setParams(next, { replace, preventScrollReset: true });
    },
    [setParams],
  );
  return [params, change] as const;
}
