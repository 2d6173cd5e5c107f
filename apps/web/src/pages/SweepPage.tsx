import { Button, Group } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import { formatValues, type Scaling, SWEEP_LABELS, type SweepSetting } from '@scansion/protocol';
import { useCallback } from 'react';
import { Link, useParams } from 'react-router';
import { useSweep } from '../api/comparison.ts';
import { download } from '../api/download.ts';
import { jobRoute } from '../api/urls.ts';
import { useCommand } from '../api/useCommand.ts';
import { EChart } from '../charts/EChart.tsx';
import { SweepView } from '../features/sweep/SweepView.tsx';
import { scalingOption } from '../features/sweep/scalingOption.ts';
import styles from '../features/sweep/sweep.module.css';
import { Loading } from '../ui/Loading.tsx';
import { Refused } from '../ui/Notice.tsx';
import type { Palette } from '../ui/palette.ts';
import pageStyles from './ComparePage.module.css';

function ScalingChart({ scaling }: { scaling: Scaling }) {
  const option = useCallback((palette: Palette) => scalingOption(scaling, palette), [scaling]);
  return (
    <div className={styles.canvas}>
      <EChart option={option} />
    </div>
  );
}

const linkToRun = ({ values, jobs }: SweepSetting) => (
  <Link to={jobRoute(jobs.at(-1) ?? '')}>{formatValues(values)}</Link>
);

export function SweepPage() {
  const { id = '' } = useParams();
  const { data: sweep, error } = useSweep(id);
  const save = useCommand({ mutationFn: (file: string) => download(['sweeps', id, file]) });
  useDocumentTitle(`Sweep${sweep ? ` of ${sweep.name}` : ''} · Scansion`);
  return (
    <>
      <Group justify="space-between">
        <h1 className={pageStyles.title}>Sweep {sweep ? `of ${sweep.name}` : id}</h1>
        {sweep && (
          <Group gap="xs">
            {sweep.running && <Link to={jobRoute(sweep.running)}>The run under way</Link>}
            <Button
              variant="default"
              component={Link}
              to={`/?${new URLSearchParams({ search: `${SWEEP_LABELS.id}=${id}` })}`}
            >
              All runs
            </Button>
            <Button variant="default" onClick={() => save.mutate('report.html')}>
              Report
            </Button>
            <Button variant="default" onClick={() => save.mutate('export.csv')}>
              CSV
            </Button>
          </Group>
        )}
      </Group>
      <Refused error={error ?? save.error} />
      {sweep && (
        <SweepView sweep={sweep} chart={sweep.scaling && <ScalingChart scaling={sweep.scaling} />} nameOf={linkToRun} />
      )}
      {!sweep && !error && <Loading />}
    </>
  );
}
