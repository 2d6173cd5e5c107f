import { MantineProvider } from '@mantine/core';
import { QueryClientProvider } from '@tanstack/react-query';
import { lazy, Suspense } from 'react';
import { createBrowserRouter, RouterProvider } from 'react-router';
import { queryClient } from '../api/queryClient.ts';
import { BASE_PATH, enterBasePath, jobRoute, WALL_ROUTE } from '../api/urls.ts';
import { TabAlerts } from '../features/alerts/TabAlerts.tsx';
import { Presenting } from '../features/presenting/Presenting.tsx';
import { SessionGate } from '../features/session/SessionGate.tsx';
import { CrashPage, NotFoundPage } from '../pages/DeadEnds.tsx';
import { HomePage } from '../pages/HomePage.tsx';
import { HostsPage } from '../pages/HostsPage.tsx';
import { JobPage } from '../pages/JobPage.tsx';
import { MatchesPage } from '../pages/MatchesPage.tsx';
import { RulesPage } from '../pages/RulesPage.tsx';
import { SubmitPage } from '../pages/SubmitPage.tsx';
import { Shell } from './Shell.tsx';
import { theme, themeVariables } from './theme.ts';

// The editor is large, and no other page needs it.
const RulePage = lazy(async () => ({ default: (await import('../pages/RulePage.tsx')).RulePage }));
const ComparePage = lazy(async () => ({ default: (await import('../pages/ComparePage.tsx')).ComparePage }));
const WallPage = lazy(async () => ({ default: (await import('../pages/WallPage.tsx')).WallPage }));

const routes = [
  {
    path: WALL_ROUTE,
    element: (
      <Suspense>
        <WallPage />
      </Suspense>
    ),
    errorElement: <CrashPage />,
  },
  {
    element: <Shell />,
    errorElement: <CrashPage />,
    children: [
      { index: true, element: <HomePage /> },
      { path: 'jobs/:id', element: <JobPage /> },
      {
        path: 'compare',
        element: (
          <Suspense>
            <ComparePage />
          </Suspense>
        ),
      },
      { path: 'hosts', element: <HostsPage /> },
      { path: 'matches', element: <MatchesPage /> },
      { path: 'rules', element: <RulesPage /> },
      {
        path: 'rules/:id',
        element: (
          <Suspense>
            <RulePage />
          </Suspense>
        ),
      },
      { path: 'submit', element: <SubmitPage /> },
      { path: '*', element: <NotFoundPage /> },
    ],
  },
];

enterBasePath();

// Presenting and following go on from any page to any other.
const router = createBrowserRouter([{ element: <Presenting />, children: routes }], { basename: BASE_PATH });

export function App() {
  return (
    <MantineProvider theme={theme} cssVariablesResolver={themeVariables} defaultColorScheme="auto">
      <QueryClientProvider client={queryClient}>
        <SessionGate>
          <RouterProvider router={router} />
          <TabAlerts onOpen={(job) => router.navigate(jobRoute(job))} />
        </SessionGate>
      </QueryClientProvider>
    </MantineProvider>
  );
}
