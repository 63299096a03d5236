import { type Call, isTagged, type Tagged, type Value } from './protocol.ts';

/** The values directly inside one. A callback's and a reference's are not the caller's data. */
export function partsOf(value: Value): Value[] {
  if (Array.isArray(value)) return value;
  if (!isTagged(value) || value.kind === 'callback') return [];
  return value.items ?? Object.values(value.fields ?? {});
}

/** The same container with other parts. Fields keep their names, in order. */
export function withParts(value: Value, parts: Value[]): Value {
  if (Array.isArray(value)) return parts;
  if (!isTagged(value) || value.kind === 'callback') return value;
  if (value.items) return { ...value, items: parts };
  if (!value.fields) return value;
  return { ...value, fields: Object.fromEntries(Object.keys(value.fields).map((key, at) => [key, parts[at] ?? null])) };
}

/** Whether it may have any length. A tuple or a pair has a fixed one. */
export const isSequence = (value: Value) =>
  Array.isArray(value) || (isTagged(value) && value.items !== undefined && !['tuple', 'callback'].includes(value.kind));

export const sizeOf = (value: unknown) => JSON.stringify(value).length;

/** Passes each reference to an earlier result through `change`. */
function mapSteps(call: Call, change: (step: number) => number): Call {
  function visit(value: Value): Value {
    if (Array.isArray(value)) return value.map(visit);
    if (!isTagged(value)) return value;
    if (value.kind === 'result') return { ...value, step: change(value.step ?? 0) };
    const fields = value.fields && Object.entries(value.fields).map(([key, field]) => [key, visit(field)]);
    return { ...value, items: value.items?.map(visit), fields: fields && Object.fromEntries(fields) };
  }
  return { ...call, callee: visit(call.callee) as Tagged, args: call.args.map(visit) };
}

export function stepsUsedBy(call: Call): number[] {
  const steps: number[] = [];
  mapSteps(call, (step) => steps.push(step));
  return steps;
}

/** These calls, and those whose results they need, as a case of their own. */
export function extract(calls: Call[], wanted: number[]): Call[] {
  const needed = new Set(wanted);
  for (const step of needed) for (const used of stepsUsedBy(calls[step] as Call)) needed.add(used);
  const steps = [...needed].sort((a, b) => a - b);
  return steps.map((step) => mapSteps(calls[step] as Call, (used) => steps.indexOf(used)));
}

/** The first of each list, then the second of each, and so on. */
export function* inTurn<Item>(lists: Iterable<Item[]>): Generator<Item> {
  let left = [...lists];
  for (let at = 0; left.length > 0; at++) {
    left = left.filter((list) => at < list.length);
    for (const list of left) yield list[at] as Item;
  }
}

/** Seeded draws (mulberry32). */
export function createRandom(seed: number) {
  let state = seed;
  function fraction() {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), 1 | state);
    mixed = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  }
  const below = (limit: number) => Math.floor(fraction() * limit);
  return {
    fraction,
    below,
    pick: <Item>(items: ArrayLike<Item>) => items[below(items.length)] as Item,
    shuffle: <Item>(items: Item[]) =>
      items
        .map((item) => ({ item, rank: fraction() }))
        .sort((a, b) => a.rank - b.rank)
        .map(({ item }) => item),
  };
}
export type Random = ReturnType<typeof createRandom>;
