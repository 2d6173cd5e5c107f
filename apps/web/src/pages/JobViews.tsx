import type { Job } from '@scansion/protocol';
import { IconChartDots, IconChartLine, IconFilter, IconFlame, IconSitemap } from '@tabler/icons-react';
import { lazy, Suspense } from 'react';
import { JobMatch } from '../features/match/JobMatch.tsx';
import { Timeline } from '../features/timeline/Timeline.tsx';
import { Loading } from '../ui/Loading.tsx';
import { ViewTabs } from '../ui/ViewTabs.tsx';

const SearchPanel = lazy(async () => ({ default: (await import('../features/search/SearchPanel.tsx')).SearchPanel }));
const CodePanel = lazy(async () => ({ default: (await import('../features/code/CodePanel.tsx')).CodePanel }));
const Explorer = lazy(async () => ({ default: (await import('../features/explorer/Explorer.tsx')).Explorer }));

const VIEWS = [
  { name: 'timeline', label: 'Timeline', Icon: IconChartLine, View: Timeline },
  { name: 'search', label: 'Search', Icon: IconSitemap, View: SearchPanel },
  { name: 'code', label: 'Code', Icon: IconFlame, View: CodePanel },
  { name: 'explore', label: 'Explore', Icon: IconChartDots, View: Explorer },
  { name: 'match', label: 'Match', Icon: IconFilter, View: JobMatch },
] as const;

/** The evidence, one view at a time. Only the open one watches its data. */
export function JobViews({ job }: { job: Job }) {
  const views = VIEWS.filter(({ name }) => name !== 'match' || job.match);
  return (
    <ViewTabs
      label="Evidence"
      views={views.map(({ View, ...tab }) => ({
        ...tab,
        view: (
          <Suspense fallback={<Loading />}>
            <View job={job} />
          </Suspense>
        ),
      }))}
    />
  );
}
