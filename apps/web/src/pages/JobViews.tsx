import { Tabs } from '@mantine/core';
import type { Job } from '@scansion/protocol';
import { IconChartDots, IconChartLine, IconFilter, IconFlame, IconSitemap } from '@tabler/icons-react';
import { CodePanel } from '../features/code/CodePanel.tsx';
import { Explorer } from '../features/explorer/Explorer.tsx';
import { JobMatch } from '../features/match/JobMatch.tsx';
import { SearchPanel } from '../features/search/SearchPanel.tsx';
import { Timeline } from '../features/timeline/Timeline.tsx';
import { useUrlState } from '../ui/useUrlState.ts';
import { VIEWS_ID } from '../ui/ViewLink.tsx';
import styles from './JobPage.module.css';

const VIEWS = [
  { name: 'timeline', label: 'Timeline', Icon: IconChartLine, View: Timeline },
  { name: 'search', label: 'Search', Icon: IconSitemap, View: SearchPanel },
  { name: 'code', label: 'Code', Icon: IconFlame, View: CodePanel },
  { name: 'explore', label: 'Explore', Icon: IconChartDots, View: Explorer },
  { name: 'match', label: 'Match', Icon: IconFilter, View: JobMatch },
] as const;

/** The evidence, one view at a time. Only the open one watches its data. */
export function JobViews({ job }: { job: Job }) {
  const [params, change] = useUrlState();
  const views = VIEWS.filter(({ name }) => name !== 'match' || job.match);
  const open = views.find(({ name }) => name === params.get('view')) ?? VIEWS[0];
  return (
    <Tabs
      id={VIEWS_ID}
      tabIndex={-1}
      className={styles.views}
      value={open.name}
      onChange={(view) => change({ view: view && view !== VIEWS[0].name ? view : undefined })}
    >
      <Tabs.List aria-label="Evidence">
        {views.map(({ name, label, Icon }) => (
          <Tabs.Tab key={name} value={name} leftSection={<Icon size={16} aria-hidden />}>
            {label}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      {views.map(({ name, View }) => (
        <Tabs.Panel key={name} value={name}>
          {name === open.name && <View job={job} />}
        </Tabs.Panel>
      ))}
    </Tabs>
  );
}
