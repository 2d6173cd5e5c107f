import { TextInput } from '@mantine/core';
import { useHotkeys } from '@mantine/hooks';
import { LIMITS } from '@scansion/protocol';
import { IconSearch } from '@tabler/icons-react';
import { useEffect, useRef } from 'react';
import { useUrlState } from './useUrlState.ts';

/** Edits `search` in the address, and goes back to the first page. */
export function SearchBox({ label }: { label: string }) {
  const [params, change] = useUrlState();
  const search = params.get('search');
  // The address changes a moment after a key, too late to drive the field without losing the caret.
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (field.current) field.current.value = new URLSearchParams(window.location.search).get('search') ?? '';
  }, [search]);
  useHotkeys([['/', () => field.current?.focus()]]);
  return (
    <TextInput
      ref={field}
      type="search"
      aria-label={label}
      placeholder={label}
      leftSection={<IconSearch size={15} />}
      maxLength={LIMITS.nameLength}
      w="clamp(160px, 24vw, 320px)"
      onChange={(event) => change({ search: event.currentTarget.value, page: undefined }, { replace: true })}
    />
  );
}
