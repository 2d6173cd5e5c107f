import { useForceUpdate, useInterval } from '@mantine/hooks';
import { formatSeconds } from '@scansion/protocol';
import { useContact } from './connection.ts';

/** How old the last frame is, in words that are renewed each second. Null before the first. */
export function useDataAge(): string | null {
  const lastFrame = useContact((contact) => contact.lastFrame);
  useInterval(useForceUpdate(), 1000, { autoInvoke: true });
  return lastFrame && formatSeconds(Math.floor((performance.now() - lastFrame.receivedMs) / 1000));
}
