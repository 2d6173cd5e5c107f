import { Pagination } from '@mantine/core';
import { clamp } from '@mantine/hooks';
import { useUrlState } from './useUrlState.ts';

/** Edits `page` in the address. */
export function Pager({ page, pages }: { page: number; pages: number }) {
  const [, change] = useUrlState();
  return (
    <Pagination
      size="sm"
      data-repeats
      hideWithOnePage
      total={pages}
      value={page}
      onChange={(next) => change({ page: next > 1 ? next : undefined })}
      getControlProps={(control) => ({ 'aria-label': `Go to the ${control} page` })}
    />
  );
}

/** The part of a list that the address's `search` and `page` ask for. */
export function usePage<Item>(items: Item[], size: number, textOf: (item: Item) => string) {
  const [params] = useUrlState();
  const search = (params.get('search') ?? '').trim().toLowerCase();
  const found = search ? items.filter((item) => textOf(item).toLowerCase().includes(search)) : items;
  const pages = Math.max(1, Math.ceil(found.length / size));
  const page = clamp(Math.floor(Number(params.get('page'))) || 1, 1, pages);
  return { shown: found.slice((page - 1) * size, page * size), found: found.length, search, page, pages };
}
