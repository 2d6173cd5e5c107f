// Every address that the dashboard uses is built here, from one base path.
import { toPathStep, VIEWERS_NAMESPACE } from '@scansion/protocol';

/** With a slash at each end. The server writes it into the page. */
export const BASE_PATH =
  globalThis.document?.querySelector<HTMLMetaElement>('meta[name="base-path"]')?.content.replace(/^\./, '') ?? '/';

/** The server also answers without its base path, where the router would find no page. */
export function enterBasePath(): void {
  const { pathname, search, hash } = window.location;
  if (pathname.startsWith(BASE_PATH)) return;
  const rest = `${pathname}/` === BASE_PATH ? '' : pathname.slice(1);
  window.history.replaceState(null, '', BASE_PATH + rest + search + hash);
}

export const SOCKET_ADDRESS = { namespace: VIEWERS_NAMESPACE, path: `${BASE_PATH}socket.io` };

/** As the server sees it, without the base path. */
export function apiPath(steps: readonly (string | number)[]): string {
  return `/api/v1/${steps.map(toPathStep).join('/')}`;
}

export function apiUrl(steps: readonly (string | number)[]): string {
  return BASE_PATH + apiPath(steps).slice(1);
}

/** A route, to which the router adds the base path. */
export function jobRoute(id: string): string {
  return `/jobs/${encodeURIComponent(id)}`;
}

export const WALL_ROUTE = '/wall';

/** Against the previous run of the same name, until another is chosen there. */
export function compareRoute(id: string): string {
  return `/compare?${new URLSearchParams({ b: id })}`;
}

export function hostRoute(name: string): string {
  return `/hosts?${new URLSearchParams({ host: name })}`;
}

/** `/rules/new` starts a rule, so one whose id is `new` says that it is saved. */
export function ruleRoute(id: string, state: Record<string, string> = {}): string {
  const search = String(new URLSearchParams(id === 'new' ? { ...state, saved: '1' } : state));
  return `/rules/${encodeURIComponent(id)}${search && `?${search}`}`;
}

/** What an agent dials, if it reaches the server as this browser does. */
export function serverUrl(): string {
  return window.location.origin + BASE_PATH.slice(0, -1);
}
