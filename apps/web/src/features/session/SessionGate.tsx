import { type ReactNode, useEffect } from 'react';
import { forgetIdentity, useIdentity } from '../../api/identity.ts';
import { connect } from '../../live/connection.ts';
import { Refused } from '../../ui/Notice.tsx';
import { Doorway, SignIn } from './SignIn.tsx';

/** Shows its children, with the live connection open, only to someone who is signed in. */
export function SessionGate({ children }: { children: ReactNode }) {
  const { data: identity, error, errorUpdateCount } = useIdentity();
  const signedIn = Boolean(identity);
  useEffect(() => (signedIn ? connect(forgetIdentity) : undefined), [signedIn]);

  if (signedIn) return children;
  if (identity === null) return <SignIn />;
  if (errorUpdateCount === 0) return null;
  return (
    <Doorway title="Waiting for the server">
      <Refused error={error} />
    </Doorway>
  );
}
