import { MantineProvider } from '@mantine/core';
import { QueryClientProvider } from '@tanstack/react-query';
import { type ComponentType, lazy, Suspense } from 'react';
import { createBrowserRouter, RouterProvider } from 'react-router';
import { queryClient } from '../api/queryClient.ts';
import { BASE_PATH, enterBasePath, jobRoute, WALL_ROUTE } from '../api/urls.ts';
import { TabAlerts } from '../features/alerts/TabAlerts.tsx';
import { Presenting } from '../features/presenting/Presenting.tsx';
import { SessionGate } from '../features/session/SessionGate.tsx';
import { CrashPage, NotFoundPage } from '../pages/DeadEnds.tsx';
import { HomePage } from '../pages/HomePage.tsx';
import { Loading } from '../ui/Loading.tsx';
import { Explainer } from '../ui/Term.tsx';
import { Explanation } from './Explanation.tsx';
import { Shell } from './Shell.tsx';
import { theme, themeVariables } from './theme.ts';

/** A first screen fetches only its own script. The rule editor alone is a third of it all. */
function page<Name extends string>(name: Name, load: () => Promise<Record<Name, ComponentType>>) {
  const Page = lazy(async (): Promise<{ default: ComponentType }> => ({ default: (await load())[name] }));
  return (
    <Suspense key={name} fallback={<Loading />}>
      <Page />
    </Suspense>
  );
}

const routes = [
  { path: WALL_ROUTE, element: page('WallPage', () => import('../pages/WallPage.tsx')), errorElement: <CrashPage /> },
  {
    element: <Shell />,
    errorElement: <CrashPage />,
    children: [
      { index: true, element: <HomePage /> },
      { path: 'jobs/:id', element: page('JobPage', () => import('../pages/JobPage.tsx')) },
      { path: 'compare', element: page('ComparePage', () => import('../pages/ComparePage.tsx')) },
      { path: 'sweeps/:id', element: page('SweepPage', () => import('../pages/SweepPage.tsx')) },
      { path: 'hosts', element: page('HostsPage', () => import('../pages/HostsPage.tsx')) },
      { path: 'matches', element: page('MatchesPage', () => import('../pages/MatchesPage.tsx')) },
      { path: 'rules', element: page('RulesPage', () => import('../pages/RulesPage.tsx')) },
      { path: 'rules/:id', element: page('RulePage', () => import('../pages/RulePage.tsx')) },
      { path: 'submit', element: page('SubmitPage', () => import('../pages/SubmitPage.tsx')) },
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
          <Explainer value={Explanation}>
            <RouterProvider router={router} />
          </Explainer>
          <TabAlerts onOpen={(job) => router.navigate(jobRoute(job))} />
        </SessionGate>
      </QueryClientProvider>
    </MantineProvider>
  );
}
