import { Group } from '@mantine/core';
import { Link } from 'react-router';
import { jobRoute } from '../../api/urls.ts';
import { useTopic } from '../../live/useTopic.ts';
import { AnswerCard } from '../../ui/AnswerCard.tsx';
import { formatResources } from '../../ui/allocation.ts';
import { Loading } from '../../ui/Loading.tsx';
import { Refused } from '../../ui/Notice.tsx';
import { Quiet } from '../../ui/Panel.tsx';
import { StateTag } from '../../ui/StateTag.tsx';
import { OUTCOME_LOOKS } from './looks.ts';
import { MatchPanel } from './MatchPanel.tsx';

export function ChosenMatch({ id }: { id: string }) {
  const reply = useTopic({ kind: 'job', job: id });
  if (!reply) return <Loading />;
  if (!reply.ok) return <Refused error={reply.error} />;
  const job = reply.data;
  const { match, submission } = job;
  const under = (
    <Group gap="2px 10px" mt={6}>
      <Link to={jobRoute(job.id)}>{job.name}</Link>
      <StateTag job={job} />
      {submission && <Quiet>{formatResources(submission.allocation)}</Quiet>}
    </Group>
  );
  if (!match) {
    const text = submission ? job.headline.text : 'This job was started directly, so the pool did not place it.';
    return <AnswerCard label="Why" text={text} tone="plain" under={under} />;
  }
  return (
    <>
      <AnswerCard label="Why" text={match.summary} tone={OUTCOME_LOOKS[match.outcome].tone} under={under} />
      <MatchPanel match={match} past={match.chosen !== null} />
    </>
  );
}
