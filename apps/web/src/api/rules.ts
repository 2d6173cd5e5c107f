import type { RuleDetail, RuleMode, RuleSummary, Thresholds } from '@scansion/protocol';
import { useQuery } from '@tanstack/react-query';
import { queryClient } from './queryClient.ts';
import { get, getUnless, postFor, put, remove } from './request.ts';
import { useCommand } from './useCommand.ts';

/** Health and records move with the jobs, and others may save. */
const FRESH = { staleTime: 0, refetchInterval: 2000 };

export function useLanguage() {
  return useQuery({
    queryKey: ['language'],
    queryFn: () => get(['language']),
    refetchInterval: (query) => query.state.status === 'error' && FRESH.refetchInterval,
  });
}

const rulesQuery = { queryKey: ['rules'], queryFn: async () => (await get(['rules'])).rules };

export function useRules() {
  return useQuery({ ...rulesQuery, ...FRESH });
}

/** Null if there is no such rule. */
const fetchRule = (id: string) => getUnless('not-found', ['rules', id]);

export function useRule(id: string | null) {
  return useQuery({
    queryKey: ['rule', id],
    queryFn: () => (id === null ? null : fetchRule(id)),
    staleTime: 0,
    refetchInterval: (query) => query.state.data !== null && FRESH.refetchInterval,
  });
}

/** A poll that left before the change would otherwise bring the old version back. */
async function remember(id: string, rule: RuleDetail | null): Promise<void> {
  await queryClient.cancelQueries({ queryKey: ['rule', id] });
  queryClient.setQueryData(['rule', id], rule);
}

export async function reloadRule(id: string): Promise<RuleDetail | null> {
  const rule = await fetchRule(id);
  await remember(id, rule);
  return rule;
}

async function changed(request: Promise<RuleDetail>): Promise<RuleDetail> {
  const rule = await request;
  await remember(rule.id, rule);
  return rule;
}

export function saveRule(id: string, body: { text: string; base: number | null; note?: string }) {
  return changed(put(['rules', id], body));
}

type Seen = Pick<RuleSummary, 'id' | 'version'>;

export function useSetMode({ id, version }: Seen) {
  return useCommand({
    mutationFn: (mode: RuleMode) => changed(postFor(['rules', id, 'mode'], { mode, base: version })),
    onSettled: () => queryClient.invalidateQueries({ queryKey: rulesQuery.queryKey }),
  });
}

export function useRestore({ id, version: base }: Seen) {
  return useCommand({
    mutationFn: (version: number) => changed(postFor(['rules', id, 'restore'], { version, base })),
  });
}

/** Resets a built-in rule, and removes any other. */
export function useRemoveRule({ id, version }: Seen) {
  return useCommand({
    mutationFn: () => remove(['rules', id], { base: version }),
    onSuccess: () => queryClient.removeQueries({ queryKey: rulesQuery.queryKey }),
  });
}

export function useThresholds() {
  return useQuery({ queryKey: ['thresholds'], queryFn: () => get(['thresholds']), ...FRESH });
}

export function useSaveThresholds() {
  return useCommand({
    mutationFn: (body: { values: Partial<Thresholds['values']>; base: number }) => put(['thresholds'], body),
    onSettled: () => queryClient.invalidateQueries({ queryKey: ['thresholds'] }),
  });
}
