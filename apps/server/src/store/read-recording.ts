// A job's frames with their samples, in the order that they were taken in, a page at a time.
import type { Samples } from '@scansion/protocol';
import { CHECKPOINT_KEY } from '../playback/checkpoint.ts';
import { marks, type Reader } from './database.ts';
import { readSeries, type Series } from './read-jobs.ts';

const FRAMES_A_PAGE = 2000;

export const FRAME_COLUMNS = 'rowid::DOUBLE AS place, starter_key AS starterKey, at_seconds AS atSeconds, changes';

export interface FrameTime {
  starterKey: number;
  atSeconds: number;
}

export interface FrameRow extends FrameTime {
  place: number;
  changes: string | null;
}

export interface PackedSamples extends FrameTime {
  /** The samples are unpacked only then, so that the work can be spread out. */
  unpack(): Samples;
}

export const frameKeyOf = ({ starterKey, atSeconds }: FrameTime) => `${starterKey} ${atSeconds}`;

/** By `frameKeyOf`, oldest first. Without `chosen`, of all the job's series. */
export async function readPackedSamples(
  reader: Reader,
  jobKey: number,
  [fromSeconds, toSeconds]: [number, number],
  chosen?: Series[],
): Promise<Map<string, PackedSamples>> {
  const keys = chosen ? [-1, ...chosen.map(({ key }) => key)] : [];
  // As text, since the driver makes an object of each cell. A double is written with all its digits.
  const rows = await reader.read<FrameTime & { keys: string; values: string }>(
    `SELECT starter_key AS starterKey, at_seconds AS atSeconds,
            list(series_key ORDER BY rowid)::VARCHAR AS keys, list(value ORDER BY rowid)::VARCHAR AS values
     FROM samples WHERE job_key = ? AND at_seconds BETWEEN ? AND ? ${chosen ? `AND series_key IN (${marks(keys)})` : ''}
     GROUP BY ALL ORDER BY atSeconds`,
    [jobKey, fromSeconds, toSeconds, ...keys],
  );
  const series = new Map((chosen ?? (await readSeries(reader, jobKey))).map((one) => [one.key, one]));
  const unpack = (keysText: string, valuesText: string) => {
    const [samples, values]: [Samples, number[]] = [{}, JSON.parse(valuesText)];
    for (const [at, key] of (JSON.parse(keysText) as number[]).entries()) {
      const { focus = '', metric = '' } = series.get(key) ?? {};
      samples[focus] ??= {};
      samples[focus][metric] = values[at] ?? 0;
    }
    return samples;
  };
  return new Map(
    rows.map(({ keys, values, ...time }) => [frameKeyOf(time), { ...time, unpack: () => unpack(keys, values) }]),
  );
}

/** `keeps` chooses the foci. */
export async function* readRecording(reader: Reader, jobKey: number, keeps: (focus: string) => boolean) {
  const series = (await readSeries(reader, jobKey)).filter(({ focus }) => keeps(focus));
  for (let after = -1; ; ) {
    const frames = await reader.read<FrameRow>(
      `SELECT ${FRAME_COLUMNS} FROM frames
       WHERE job_key = ? AND starter_key != ? AND rowid > ? ORDER BY rowid LIMIT ${FRAMES_A_PAGE}`,
      [jobKey, CHECKPOINT_KEY, after],
    );
    const times = frames.map(({ atSeconds }) => atSeconds);
    if (frames.length === 0) return;
    const samples = await readPackedSamples(reader, jobKey, [Math.min(...times), Math.max(...times)], series);
    yield frames.map((frame) => ({ ...frame, takeSamples: () => samples.get(frameKeyOf(frame))?.unpack() }));
    if (frames.length < FRAMES_A_PAGE) return;
    after = frames.at(-1)?.place ?? after;
  }
}
