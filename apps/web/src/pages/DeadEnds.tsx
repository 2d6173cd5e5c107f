import { messageOf } from '@scansion/protocol';
import { Link, useRouteError } from 'react-router';
import { Empty } from '../ui/Empty.tsx';

export function NotFoundPage() {
  return (
    <Empty level={1} title="There is no page at this address">
      <Link to="/">See all jobs</Link>
    </Empty>
  );
}

export function CrashPage() {
  return (
    <main>
      <Empty level={1} title="The dashboard met an error">
        <code>{messageOf(useRouteError())}</code>
        <p>Your jobs are not affected. Reload the page to carry on.</p>
      </Empty>
    </main>
  );
}
