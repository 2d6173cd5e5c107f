import { Outlet, useLocation } from 'react-router';
import { withChanges } from '../../ui/useUrlState.ts';
import { useFollowing } from './follower.ts';
import { TAB_ID, useAnnouncements } from './presenter.ts';
import { usePresentation, useStageWatch } from './usePresentation.ts';

/** Apart from the pages, so that a new caption does not render them. */
function Steering() {
  const { pathname, search, hash } = useLocation();
  const presentation = usePresentation();
  const query = String(withChanges(search, { follow: undefined }));
  useStageWatch();
  useAnnouncements(pathname + (query && `?${query}`) + hash);
  useFollowing(presentation?.id === TAB_ID ? undefined : presentation?.path);
  return null;
}

/** The root of every page. */
export function Presenting() {
  return (
    <>
      <Steering />
      <Outlet />
    </>
  );
}
