import { LIMITS } from './limits.ts';

/** Whether an address can only be a page of this dashboard, under any base path, and signs nobody in. */
export function isAppPath(path: string): boolean {
  // A browser drops tabs and line breaks, and reads a backslash as a slash.
  if (path.length > LIMITS.pathLength || !/^\/[!-~]*$/.test(path)) return false;
  const [, route = '', query = ''] = /^([^?#]*)\??([^#]*)/.exec(path) ?? [];
  const leavesTheApp = /\\|\/\/|\/(\.|%2e){1,2}(\/|$)|^\/(api|socket\.io)(\/|$)/i.test(route);
  return !leavesTheApp && !new URLSearchParams(query).has('token');
}
