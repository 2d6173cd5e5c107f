import type { Topic } from '@scansion/protocol';
import { useEffect, useState } from 'react';
import { watch } from './connection.ts';
import { SeriesBuffer } from './seriesBuffer.ts';

/** A new object whenever the buffer in it has changed. The old one stays until a new topic's snapshot comes. */
export interface Series {
  buffer: SeriesBuffer;
  error: { message: string } | null;
}

function watchSeries(topic: Topic & { kind: 'chart' }, receive: (series: Series) => void): () => void {
  const buffer = new SeriesBuffer();
  return watch<'chart'>(topic, (reply) => {
    if (reply.ok) buffer.apply(reply.data);
    receive({ buffer, error: reply.ok ? null : reply.error });
  });
}

/** Several charts of one job, by focus. */
export function useSeriesByFocus(topics: (Topic & { kind: 'chart'; focus: string })[]): Record<string, Series> {
  const [byFocus, setByFocus] = useState<Record<string, Series>>({});
  const text = JSON.stringify(topics);
  useEffect(() => {
    const stops = (JSON.parse(text) as typeof topics).map((topic) =>
      watchSeries(topic, (series) => setByFocus((others) => ({ ...others, [topic.focus]: series }))),
    );
    return () => {
      for (const stop of stops) stop();
    };
  }, [text]);
  return byFocus;
}

export function useSeries(topic: Topic & { kind: 'chart' }): Series | undefined {
  const [series, setSeries] = useState<Series>();
  const text = JSON.stringify(topic);
  useEffect(() => watchSeries(JSON.parse(text), setSeries), [text]);
  return series;
}
