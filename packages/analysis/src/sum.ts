export function sum<Item>(items: readonly Item[], term: (item: Item) => number): number {
  let total = 0;
  for (const item of items) total += term(item);
  return total;
}
