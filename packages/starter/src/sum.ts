export const sum = <Item>(items: readonly Item[], term: (item: Item) => number) =>
  items.reduce((total, item) => total + term(item), 0);
