export const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

/** One item for each key: the last that has it, in the place of the first. */
export const distinct = <Item>(items: Item[], key: (item: Item) => string = String) => [
  ...new Map(items.map((item) => [key(item), item])).values(),
];
