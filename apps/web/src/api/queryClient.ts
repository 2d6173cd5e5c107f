import { notifyManager, QueryClient } from '@tanstack/react-query';

// With the default timer, a frame's job and its samples would be rendered, and the charts drawn, one after the other.
notifyManager.setScheduler((notify) => queueMicrotask(notify));

// The server is usually on loopback, where the browser's idea of "offline" means nothing.
export const queryClient = new QueryClient({
  defaultOptions: {
    queries: { networkMode: 'always', retry: false, staleTime: Number.POSITIVE_INFINITY },
    mutations: { networkMode: 'always' },
  },
});
