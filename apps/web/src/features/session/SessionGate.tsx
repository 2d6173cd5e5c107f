import { type ReactNode, useEffect, useState } from 'react';
import { forgetIdentity, useIdentity } from '../../api/identity.ts';
import { connect } from '../../live/connection.ts';
import { Refused } from '../../ui/Notice.tsx';
import { Doorway, SignIn } from './SignIn.tsx';

/** Shows its children, with the live connection open, only to someone who is signed in. */
export function SessionGate({ children }: { children: ReactNode }) {
  const { data: identity, error, errorUpdateCount } = useIdentity();
  const signedIn = Boolean(identity);
  useEffect(() => (signedIn ? connect(forgetIdentity) : undefined), [signedIn]);
  // Whoever came by a viewer link has no token to type, and must be told why the wall has gone.
  const [isByLink, setByLink] = useState(() => new URLSearchParams(window.location.search).has('link'));
  if (identity && isByLink !== (identity.role === 'viewer')) setByLink(!isByLink);

  if (signedIn) return children;
  if (identity === null) return <SignIn hasLostLink={isByLink} />;
  if (errorUpdateCount === 0) return null;
  return (
    <Doorway title="Waiting for the server">
      <Refused error={error} />
    </Doorway>
  );
}
