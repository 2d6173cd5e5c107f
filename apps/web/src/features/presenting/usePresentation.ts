import type { Presentation } from '@scansion/protocol';
import { useEffect } from 'react';
import { create } from 'zustand';
import { watch } from '../../live/connection.ts';

const useStage = create<{ presentation: Presentation | null }>(() => ({ presentation: null }));

/** What is being presented, on any page, or null. */
export function usePresentation(): Presentation | null {
  return useStage((stage) => stage.presentation);
}

/** The one watch that feeds `usePresentation`. */
export function useStageWatch(): void {
  useEffect(() => watch<'stage'>({ kind: 'stage' }, (reply) => reply.ok && useStage.setState(reply.data)), []);
}
