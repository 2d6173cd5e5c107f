import type { Topic } from '@scansion/protocol';
import { useEffect, useState } from 'react';
import { watch } from './connection.ts';
import { SeriesBuffer } from './seriesBuffer.ts';

/** A new object whenever the buffer in it has changed. The old one stays until a new topic's snapshot comes. */
export interface Series {
  buffer: SeriesBuffer;
  error: { message: string } | null;
}

export function useSeries(topic: Topic & { kind: 'chart' }): Series | undefined {
  const [series, setSeries] = useState<Series>();
  const text = JSON.stringify(topic);
  useEffect(() => {
    const buffer = new SeriesBuffer();
    return watch<'chart'>(JSON.parse(text), (reply) => {
      if (reply.ok) buffer.apply(reply.data);
      setSeries({ buffer, error: reply.ok ? null : reply.error });
    });
  }, [text]);
  return series;
}
