import type { Presentation } from '@scansion/protocol';
import { matchPath } from 'react-router';

/** What a presenter is showing. */
export interface Chosen {
  /** An id or a name. */
  job: string | null;
  isPool: boolean;
}

function decoded(step: string): string | null {
  try {
    return decodeURIComponent(step);
  } catch {
    return null;
  }
}

/** A script may name the job. A person shows it by opening its page, or a page on which it is picked. */
export function chosenBy(presentation: Pick<Presentation, 'path' | 'job'> | null): Chosen {
  const { pathname, searchParams } = new URL(presentation?.path ?? '/', 'http://page');
  const id = matchPath('/jobs/:id', pathname)?.params.id;
  const shown = id ? decoded(id) : searchParams.get(pathname === '/compare' ? 'b' : 'job');
  return { job: presentation?.job ?? (shown || null), isPool: pathname.startsWith('/hosts') };
}
