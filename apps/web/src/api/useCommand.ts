import { Refusal, type RefusalCode } from '@scansion/protocol';
import { type UseMutationOptions, useMutation } from '@tanstack/react-query';
import { useEffect, useEffectEvent, useRef } from 'react';
import { useContact } from '../live/connection.ts';

/** These tell of a moment, and nothing may tell the page when it has passed. The rest tell of the request itself. */
const MOMENTARY: RefusalCode[] = ['conflict', 'timeout', 'too-many', 'unavailable'];
const MOMENT_MS = 20_000;

/**
 * A request that changes something. It is sent once however often it is asked for meanwhile, and its refusal does not
 * outlast the cause: it goes when `circumstances` change, when the server comes back, or when its moment has passed.
 * Bad input stays bad, so the form calls `reset` when that is edited.
 */
export function useCommand<Result = void, Input = void>(
  options: UseMutationOptions<Result, Error, Input>,
  circumstances?: string | number | boolean,
) {
  // Two events can come before the render that shows `isPending`.
  const isUnderWay = useRef(false);
  const mutation = useMutation(options);
  const { error, reset } = mutation;

  const dropRefusal = useEffectEvent(
    () => error && !(error instanceof Refusal && error.code === 'bad-input') && reset(),
  );
  useEffect(() => void dropRefusal(), [circumstances]);
  useEffect(() => {
    if (!(error instanceof Refusal) || !MOMENTARY.includes(error.code)) return;
    const timer = setTimeout(reset, MOMENT_MS);
    const stopListening = useContact.subscribe((now, before) => before.away && !now.away && reset());
    return () => {
      clearTimeout(timer);
      stopListening();
    };
  }, [error, reset]);

  const mutate: typeof mutation.mutate = (...request) => {
    if (isUnderWay.current) return;
    isUnderWay.current = true;
    const release = () => {
      isUnderWay.current = false;
    };
    mutation.mutateAsync(...request).then(release, release);
  };
  return { ...mutation, mutate };
}
