import type { ViewerLink } from '@scansion/protocol';
import { useQuery } from '@tanstack/react-query';
import { queryClient } from './queryClient.ts';
import { get, post, remove } from './request.ts';
import { useCommand } from './useCommand.ts';

const queryKey = ['links'];
const onSettled = () => queryClient.invalidateQueries({ queryKey });

export function useLinks() {
  return useQuery({ queryKey, queryFn: () => get(['links']), gcTime: 0 });
}

export function useNewLink() {
  return useCommand({
    mutationFn: (link: Pick<ViewerLink, 'name' | 'hidesCommands'>) => post(['links'], link),
    onSettled,
  });
}

export function useRevokeLink(name: string) {
  return useCommand({ mutationFn: () => remove(['links', name]), onSettled });
}
