import type { KeyboardEvent } from 'react';

/** For a `tree` whose items are listed parents first, each with its `aria-level`: the arrow keys move the focus. */
export function moveInTree(event: KeyboardEvent<HTMLElement>): void {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const items = [...event.currentTarget.querySelectorAll<HTMLElement>('[role="treeitem"]')];
  const index = items.indexOf(event.target as HTMLElement);
  const levelOf = (item: HTMLElement | undefined) => Number(item?.getAttribute('aria-level'));
  const level = levelOf(items[index]);
  const targets: Record<string, HTMLElement | undefined> = {
    ArrowUp: items[index - 1],
    ArrowDown: items[index + 1],
    ArrowLeft: items.slice(0, index).findLast((item) => levelOf(item) < level),
    ArrowRight: levelOf(items[index + 1]) > level ? items[index + 1] : undefined,
    Home: items[0],
    End: items.at(-1),
  };
  if (!Object.hasOwn(targets, event.key)) return;
  event.preventDefault();
  targets[event.key]?.focus();
}
