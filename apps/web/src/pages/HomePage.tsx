import { VisuallyHidden } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import { HostIdleness } from '../features/host/HostIdleness.tsx';
import { JobList } from '../features/job-list/JobList.tsx';

export function HomePage() {
  useDocumentTitle('Jobs · Scansion');
  return (
    <>
      <VisuallyHidden component="h1">This host and its jobs</VisuallyHidden>
      <HostIdleness />
      <JobList />
    </>
  );
}
