import { useContact } from '../live/connection.ts';
import { formatAgo, formatLasting } from './time.ts';

/** How long ago something happened, by the server's clock. `lasts` words it as a time that still runs. */
export function Ago({ at, lasts }: { at: number; lasts?: boolean }) {
  const word = lasts ? formatLasting : formatAgo;
  const text = useContact(({ lastFrame }) => lastFrame && word((lastFrame.serverTime - at) / 1000));
  const date = new Date(at);
  return (
    <time dateTime={date.toISOString()} title={date.toString()}>
      {text}
    </time>
  );
}
