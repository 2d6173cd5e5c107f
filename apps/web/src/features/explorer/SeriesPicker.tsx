import { Button, Select } from '@mantine/core';
import type { SeriesList } from '@scansion/protocol';
import { IconPlus } from '@tabler/icons-react';
import { memo, useState } from 'react';
import { metricInfo } from '../../ui/metricInfo.ts';
import type { SeriesName } from '../../ui/seriesAddress.ts';
import { MOST_SERIES } from './comparison.ts';
import styles from './explorer.module.css';

/** A job may have thousands of foci. Typing finds the rest. */
const MOST_OPTIONS = 200;

const PICKER = {
  size: 'xs',
  searchable: true,
  allowDeselect: false,
  selectFirstOptionOnChange: true,
  limit: MOST_OPTIONS,
  maxDropdownHeight: 320,
  nothingFoundMessage: 'Nothing has that name',
  comboboxProps: { withinPortal: false, keepMounted: false },
  // Typing then starts a search, instead of adding to the name that is there.
  onFocus: (event: { currentTarget: HTMLInputElement }) => event.currentTarget.select(),
} as const;

function metricOption(metric: string) {
  const { label } = metricInfo(metric);
  return { value: metric, label: label === metric ? metric : `${label} (${metric})` };
}

interface Props {
  list: SeriesList;
  chosen: SeriesName[];
  onAdd: (series: SeriesName) => void;
}

export const SeriesPicker = memo(function SeriesPicker({ list, chosen, onAdd }: Props) {
  const [wanted, setWanted] = useState<Partial<SeriesName>>(chosen[0] ?? {});
  const foci = list.foci.toSorted((a, b) => a.focus.localeCompare(b.focus, 'en', { numeric: true }));
  const { focus = '', metrics = [] } = foci.find((entry) => entry.focus === wanted.focus) ?? foci[0] ?? {};
  // The metric stays as the focus changes, since the usual comparison is of one metric in several places.
  const metric = metrics.find((name) => name === wanted.metric);
  const plotted = chosen.some((series) => series.focus === focus && series.metric === metric);
  const full = chosen.length >= MOST_SERIES;
  // Not `disabled`, which would drop the keyboard's focus as soon as the button is pressed.
  const barred = !metric || plotted || full;
  return (
    <form
      className={styles.picker}
      aria-label="Add a series"
      onSubmit={(event) => {
        event.preventDefault();
        if (metric && !barred) onAdd({ metric, focus });
      }}
    >
      <Select
        {...PICKER}
        label="Focus"
        data={foci.map((entry) => entry.focus)}
        value={focus}
        onChange={(value) => setWanted({ ...wanted, focus: value ?? undefined })}
      />
      <Select
        {...PICKER}
        label="Metric"
        placeholder="Choose a metric"
        data={metrics.toSorted().map(metricOption)}
        value={metric ?? null}
        onChange={(value) => setWanted({ focus, metric: value ?? undefined })}
      />
      <Button
        type="submit"
        size="xs"
        leftSection={<IconPlus size={15} />}
        data-disabled={barred || undefined}
        aria-disabled={barred}
      >
        Plot
      </Button>
      <p>
        {metric && metricInfo(metric).meaning} {full && `At most ${MOST_SERIES} are plotted at once: remove one first.`}
      </p>
    </form>
  );
});
