import { useCallback } from 'react';
import { useSearchParams } from 'react-router';

export type Changes = Record<string, string | string[] | number | undefined>;

/** A value that is undefined or empty is removed. A list repeats its name. */
export function withChanges(params: URLSearchParams | string, changes: Changes): URLSearchParams {
  const next = new URLSearchParams(params);
  for (const [name, value] of Object.entries(changes)) {
    next.delete(name);
    if (value !== undefined && value !== '') for (const item of [value].flat()) next.append(name, String(item));
  }
  return next;
}

/** The view's state, kept in the address. */
export function useUrlState() {
  const [params, setParams] = useSearchParams();
  const change = useCallback(
    (changes: Changes, { replace = false } = {}) => {
      // Read from the address, which is ahead of `params` when two changes come before a render.
      setParams(withChanges(window.location.search, changes), { replace, preventScrollReset: true });
    },
    [setParams],
  );
  return [params, change] as const;
}
