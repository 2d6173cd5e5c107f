import type { Topic } from '@scansion/protocol';
import { keepPreviousData, skipToken, useQuery } from '@tanstack/react-query';
import { useEffect } from 'react';
import { queryClient } from '../api/queryClient.ts';
import { type TopicReply, watch } from './connection.ts';

/**
 * The latest reply of a topic that is sent whole. It passes through the query cache, which keeps the parts that
 * did not change identical, so that memoised panels skip their render.
 */
export function useTopic<Kind extends Exclude<Topic['kind'], 'chart' | 'output'>>(
  topic: Topic & { kind: Kind },
): TopicReply<Kind> | undefined {
  const text = JSON.stringify(topic);
  const { data } = useQuery<TopicReply<Kind>>({
    queryKey: ['live', text],
    queryFn: skipToken,
    gcTime: 0,
    placeholderData: keepPreviousData,
  });
  useEffect(() => watch<Kind>(JSON.parse(text), (reply) => queryClient.setQueryData(['live', text], reply)), [text]);
  return data;
}
