// One operator at a time shows a page, and whoever follows is taken to it.
import { LIMITS } from './limits.ts';
import type { Caption } from './schemas/index.ts';

/** A presenter who has not spoken for this long has gone. */
export const PRESENTER_LEASE_SECONDS = 10;

export interface Presentation {
  /** Tells apart two tabs that hold one token. */
  id: string;
  /** The name that the presenter gave, or else the token's. */
  presenter: string;
  /** A page of the dashboard with its query, without the base path. */
  path: string;
  caption: Caption | null;
  /** The id of the job that it is about. */
  job: string | null;
}

export interface Stage {
  presentation: Presentation | null;
}

/** Whether an address can only be a page of this dashboard, under any base path, and signs nobody in. */
export function isAppPath(path: string): boolean {
  // A browser drops tabs and line breaks, and reads a backslash as a slash.
  if (path.length > LIMITS.pathLength || !/^\/[!-~]*$/.test(path)) return false;
  const [, route = '', query = ''] = /^([^?#]*)\??([^#]*)/.exec(path) ?? [];
  const leavesTheApp = /\\|\/\/|\/(\.|%2e){1,2}(\/|$)|^\/(api|socket\.io)(\/|$)/i.test(route);
  return !leavesTheApp && !new URLSearchParams(query).has('token');
}
