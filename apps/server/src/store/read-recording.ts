// A job's frames with their samples, in the order that they were taken in, a page at a time.
import type { Samples } from '@scansion/protocol';
import { marks, type Reader } from './database.ts';
import { readSeries } from './read-jobs.ts';

const FRAMES_A_PAGE = 2000;

export interface RecordedFrame {
  starterKey: number;
  atSeconds: number;
  changes: string | null;
  /** Call it once. The samples are unpacked only then, so that the work can be spread out. */
  takeSamples(): Samples | undefined;
}

type Row = Omit<RecordedFrame, 'takeSamples'> & { place: number };

/** `keeps` chooses the foci. */
export async function* readRecording(reader: Reader, jobKey: number, keeps: (focus: string) => boolean) {
  const series = new Map(
    (await readSeries(reader, jobKey)).filter(({ focus }) => keeps(focus)).map((one) => [one.key, one]),
  );
  const keys = [...series.keys()];
  const unpack = (keysText: string, valuesText: string) => {
    const [samples, values]: [Samples, number[]] = [{}, JSON.parse(valuesText)];
    for (const [at, key] of (JSON.parse(keysText) as number[]).entries()) {
      const { focus = '', metric = '' } = series.get(key) ?? {};
      samples[focus] ??= {};
      samples[focus][metric] = values[at] ?? 0;
    }
    return samples;
  };

  for (let after = -1; ; ) {
    const frames = await reader.read<Row>(
      `SELECT rowid::DOUBLE AS place, starter_key AS starterKey, at_seconds AS atSeconds, changes FROM frames
       WHERE job_key = ? AND rowid > ? ORDER BY rowid LIMIT ${FRAMES_A_PAGE}`,
      [jobKey, after],
    );
    const times = frames.map(({ atSeconds }) => atSeconds);
    if (frames.length === 0) return;
    // As text, since the driver makes an object of each cell. A double is written with all its digits.
    const packed = await reader.read<{ starterKey: number; atSeconds: number; keys: string; values: string }>(
      `SELECT starter_key AS starterKey, at_seconds AS atSeconds,
              list(series_key ORDER BY rowid)::VARCHAR AS keys, list(value ORDER BY rowid)::VARCHAR AS values
       FROM samples WHERE job_key = ? AND at_seconds BETWEEN ? AND ? AND series_key IN (${marks([-1, ...keys])})
       GROUP BY ALL`,
      [jobKey, Math.min(...times), Math.max(...times), -1, ...keys],
    );
    const byFrame = new Map(packed.map((row) => [`${row.starterKey} ${row.atSeconds}`, row]));
    yield frames.map(({ starterKey, atSeconds, changes }): RecordedFrame => {
      const row = byFrame.get(`${starterKey} ${atSeconds}`);
      return { starterKey, atSeconds, changes, takeSamples: () => row && unpack(row.keys, row.values) };
    });
    if (frames.length < FRAMES_A_PAGE) return;
    after = frames.at(-1)?.place ?? after;
  }
}
