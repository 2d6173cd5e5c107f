import type { Job } from '@scansion/protocol';
import { MatchPanel } from './MatchPanel.tsx';

export function JobMatch({ job: { match, headline } }: { job: Job }) {
  return (
    match && <MatchPanel match={match} past={match.chosen !== null} summarised={match.summary !== headline.text} />
  );
}
