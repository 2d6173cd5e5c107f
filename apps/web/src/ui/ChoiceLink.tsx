import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { type Changes, useUrlState, withChanges } from './useUrlState.ts';

export const CHOSEN_ID = 'chosen';

/** Chooses what the page shows in detail. Where that is out of sight, as on a phone, it scrolls there. */
export function ChoiceLink({ state, chosen, children }: { state: Changes; chosen: boolean; children: ReactNode }) {
  const [params] = useUrlState();
  return (
    <Link
      to={{ search: `?${withChanges(params, state)}` }}
      aria-current={chosen || undefined}
      preventScrollReset
      onClick={() => {
        const detail = document.getElementById(CHOSEN_ID);
        const top = detail?.getBoundingClientRect().top ?? 0;
        if (top >= 0 && top < window.innerHeight / 2) return;
        detail?.focus({ preventScroll: true });
        detail?.scrollIntoView();
      }}
    >
      {children}
    </Link>
  );
}
