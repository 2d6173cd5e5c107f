import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { type Changes, useUrlState, withChanges } from './useUrlState.ts';

/** The deeper views of a job's page. The first needs no word in the address. */
export type JobView = 'timeline' | 'search' | 'code' | 'explore' | 'match';

export const VIEWS_ID = 'views';

/** Opens one of the deeper views in a given state, and scrolls to it. */
export function ViewLink({ view, state, children }: { view: JobView; state: Changes; children: ReactNode }) {
  const [params] = useUrlState();
  return (
    <Link
      to={{ search: `?${withChanges(params, { view, ...state })}` }}
      preventScrollReset
      onClick={() => {
        // The link may be about to go, with the view that it is in, and the keyboard must not lose its place.
        const views = document.getElementById(VIEWS_ID);
        views?.focus({ preventScroll: true });
        views?.scrollIntoView();
      }}
    >
      {children}
    </Link>
  );
}
