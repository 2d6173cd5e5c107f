import { notifyManager, QueryClient } from '@tanstack/react-query';
import { useContact } from '../live/connection.ts';

// With the default timer, a frame's job and its samples would be rendered, and the charts drawn, one after the other.
notifyManager.setScheduler((notify) => queueMicrotask(notify));

// The server is usually on loopback, where the browser's idea of "offline" means nothing.
export const queryClient = new QueryClient({
  defaultOptions: {
    queries: { networkMode: 'always', retry: false, staleTime: Number.POSITIVE_INFINITY },
    mutations: { networkMode: 'always' },
  },
});

// What could not be read while the server was away would otherwise stay an error.
useContact.subscribe((now, before) => {
  if (before.away && !now.away) void queryClient.refetchQueries({ predicate: ({ state }) => state.status === 'error' });
});
