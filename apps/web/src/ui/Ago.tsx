import { useContact } from '../live/connection.ts';
import { formatAgo } from './time.ts';

/** How long ago something happened, by the server's clock. */
export function Ago({ at }: { at: number }) {
  const text = useContact(({ lastFrame }) => lastFrame && formatAgo((lastFrame.serverTime - at) / 1000));
  const date = new Date(at);
  return (
    <time dateTime={date.toISOString()} title={date.toString()}>
      {text}
    </time>
  );
}
