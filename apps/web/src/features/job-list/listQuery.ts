import { JOB_STATES, type JobQuery, LIMITS } from '@scansion/protocol';

const LAST_PAGE = 1e6;

/** The list that an address asks for. Anyone can edit an address, so nonsense falls back to the default. */
export function parseListQuery(params: URLSearchParams): JobQuery {
  const page = Number(params.get('page'));
  return {
    search: (params.get('search') ?? '').slice(0, LIMITS.nameLength),
    state: JOB_STATES.find((state) => state === params.get('state')),
    page: Number.isInteger(page) && page >= 1 && page <= LAST_PAGE ? page : 1,
  };
}
