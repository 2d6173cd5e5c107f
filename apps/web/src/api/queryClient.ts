import { QueryClient } from '@tanstack/react-query';

// The server is usually on loopback, where the browser's idea of "offline" means nothing.
export const queryClient = new QueryClient({
  defaultOptions: {
    queries: { networkMode: 'always', retry: false, staleTime: Number.POSITIVE_INFINITY },
    mutations: { networkMode: 'always' },
  },
});
