import { messageOf } from '@scansion/protocol';
import { Link, useRouteError } from 'react-router';
import { CommandLine, Empty } from '../ui/Empty.tsx';

export function NotFoundPage() {
  return (
    <Empty level={1} title="There is no page at this address">
      <Link to="/">See all jobs</Link>
    </Empty>
  );
}

/** `deed` is what a viewer may not do, as in "submit jobs". */
export function OperatorsOnly({ deed }: { deed: string }) {
  return (
    <Empty level={1} title={`Only an operator can ${deed}`}>
      <p>You are signed in to view only. On the machine that runs the server, this signs you in as its operator:</p>
      <CommandLine command="scansion open" />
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
