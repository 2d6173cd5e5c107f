import { SegmentedControl } from '@mantine/core';
import type { Host, LoadHistory } from '@scansion/protocol';
import { useTopic } from '../../live/useTopic.ts';
import { Refused } from '../../ui/Notice.tsx';
import { Panel, Quiet } from '../../ui/Panel.tsx';
import { useUrlState } from '../../ui/useUrlState.ts';
import { HeatMap } from './HeatMap.tsx';
import { DEFAULT_RANGE, RANGES } from './loadPlot.ts';

export interface LoadView {
  seconds: number;
  history: LoadHistory | undefined;
  error: { message: string } | null;
}

/** Every host's load over the range that the address asks for. */
export function useLoadView(): LoadView {
  const [params] = useUrlState();
  const { seconds } = RANGES.find((range) => String(range.seconds) === params.get('seconds')) ?? DEFAULT_RANGE;
  const reply = useTopic({ kind: 'load', seconds });
  return { seconds, history: reply?.ok ? reply.data : undefined, error: reply && !reply.ok ? reply.error : null };
}

export function Idleness({ hosts, view, chosen }: { hosts: Host[]; view: LoadView; chosen: string }) {
  const [, change] = useUrlState();
  const { seconds, history, error } = view;
  const drawn = new Set(history?.hosts.map(({ name }) => name));
  const ranges = (
    <SegmentedControl
      size="xs"
      aria-label="Range"
      data={RANGES.map(({ label, seconds }) => ({ label, value: String(seconds) }))}
      value={String(seconds)}
      onChange={(value) => change({ seconds: Number(value) === DEFAULT_RANGE.seconds ? undefined : value })}
    />
  );
  return (
    <Panel title="Idleness" aside={ranges}>
      <Refused error={error} />
      {history && <HeatMap hosts={hosts} history={history} chosen={chosen} />}
      {drawn.size >= hosts.length && hosts.some(({ name }) => !drawn.has(name)) && (
        <Quiet>Load is drawn for the first {drawn.size} hosts by name.</Quiet>
      )}
    </Panel>
  );
}
