import type { Topic } from '@scansion/protocol';
import { useEffect, useMemo, useState } from 'react';
import { usePlayedSeconds } from '../api/playback.ts';
import { watch } from './connection.ts';
import { SeriesBuffer } from './seriesBuffer.ts';

type ChartTopic = Topic & { kind: 'chart' };

/** A new object whenever the buffer in it has changed. The old one stays until a new topic's snapshot comes. */
export interface Series {
  buffer: SeriesBuffer;
  error: { message: string } | null;
}

/** Three doublings of it are the most buckets that a chart has, so a playback's are as wide as they were live. */
const LEAST_AHEAD_SECONDS = 125;

function watchSeries(topic: ChartTopic, receive: (series: Series) => void): () => void {
  const buffer = new SeriesBuffer();
  return watch<'chart'>(topic, (reply) => {
    if (reply.ok) buffer.apply(reply.data);
    receive({ buffer, error: reply.ok ? null : reply.error });
  });
}

/** A playback reads ahead and cuts the rest off here, so that a step of it asks the server for no samples. */
function readingAhead(topic: ChartTopic, atSeconds: number | undefined): ChartTopic {
  if (atSeconds === undefined || topic.toSeconds !== undefined) return topic;
  const { fromSeconds = 0 } = topic;
  const doublings = Math.ceil(Math.log2(Math.max(1, (atSeconds - fromSeconds) / LEAST_AHEAD_SECONDS)));
  return { ...topic, toSeconds: fromSeconds + LEAST_AHEAD_SECONDS * 2 ** doublings - 1 };
}

function cut(series: Series, atSeconds: number | undefined): Series {
  return atSeconds === undefined ? series : { ...series, buffer: series.buffer.until(atSeconds) };
}

/** Several charts of one job, by focus. */
export function useSeriesByFocus(topics: (ChartTopic & { focus: string })[]): Record<string, Series> {
  const [byFocus, setByFocus] = useState<Record<string, Series>>({});
  const atSeconds = usePlayedSeconds();
  const text = JSON.stringify(topics.map((topic) => readingAhead(topic, atSeconds)));
  useEffect(() => {
    const stops = (JSON.parse(text) as typeof topics).map((topic) =>
      watchSeries(topic, (series) => setByFocus((others) => ({ ...others, [topic.focus]: series }))),
    );
    return () => {
      for (const stop of stops) stop();
    };
  }, [text]);
  return useMemo(
    () => Object.fromEntries(Object.entries(byFocus).map(([focus, series]) => [focus, cut(series, atSeconds)])),
    [byFocus, atSeconds],
  );
}

export function useSeries(topic: ChartTopic): Series | undefined {
  const [series, setSeries] = useState<Series>();
  const atSeconds = usePlayedSeconds();
  const text = JSON.stringify(readingAhead(topic, atSeconds));
  useEffect(() => watchSeries(JSON.parse(text), setSeries), [text]);
  return useMemo(() => series && cut(series, atSeconds), [series, atSeconds]);
}
