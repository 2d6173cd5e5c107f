import { useCallback, useMemo } from 'react';
import { useUrlState } from '../../ui/useUrlState.ts';
import { parseZoom, type Span } from './span.ts';

/** The one zoom of all charts, which lives in the address. */
export function useZoom() {
  const [params, change] = useUrlState();
  const [from, to] = [params.get('from'), params.get('to')];
  const zoom = useMemo(() => parseZoom(from, to), [from, to]);
  const onZoom = useCallback((span?: Span) => change({ from: span?.fromSeconds, to: span?.toSeconds }), [change]);
  return [zoom, onZoom] as const;
}
