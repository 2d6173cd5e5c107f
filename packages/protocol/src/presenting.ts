// One operator at a time shows a page, and whoever follows is taken to it.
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
