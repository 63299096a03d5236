import { type Material, mutate, type Validity } from './mutate.ts';
import type { Call, Case, Value } from './protocol.ts';
import { extract, inTurn, isSequence, partsOf, sizeOf, withParts } from './values.ts';

const MOST = { cases: 2000, characters: 6e6, literals: 40, callsAfter: 4, variants: 8 };
/** An input beyond this is cut down before it is varied, so that many variants fit the time. */
const LARGE = 3000;
const WORST_LAST: Validity[] = ['valid', 'doubtful', 'missing', 'wrong'];

/** A case, and if it was derived, from which call on it is not the recorded one. */
export interface Trial extends Case {
  changed?: { step: number; validity: Validity };
}

/** The literals on the lines that only one of two texts has. */
export function changedLiterals(before: string, after: string): Pick<Material, 'texts' | 'numbers'> {
  const linesOf = (text: string) => new Set(text.split('\n').map((line) => line.trim().slice(0, 500)));
  const changed = [...linesOf(after).symmetricDifference(linesOf(before))].join('\n');
  const texts = [...changed.matchAll(/(['"`])([^\\\n]{1,60}?)\1/g)].map(([, , text]) => text as string);
  const numbers = (changed.match(/(?<![\w.])(0x[\da-f]+|\d[\d_]*(e\d)?)\b/gi) ?? [])
    .map((text) => Number(text.replaceAll('_', '')))
    .filter((number) => number <= 2 ** 32);
  // Fast code compares character codes.
  const characters = numbers.filter((code) => code > 8 && code < 0xd800).map((code) => String.fromCharCode(code));
  const some = <Item>(items: Item[]) => [...new Set(items)].slice(0, MOST.literals);
  return { texts: [...some(texts), ...some(characters)], numbers: some(numbers) };
}

function cutDown(value: Value, most: number): Value {
  if (typeof value === 'string') return value.slice(0, 20 * most).toWellFormed();
  const parts = partsOf(value).slice(0, isSequence(value) ? most : undefined);
  return withParts(
    value,
    parts.map((part) => cutDown(part, most)),
  );
}

interface Source {
  calls: Call[];
  step: number;
  isPinned?: boolean;
}

/** Other arguments for a call: with one of another call's, with one or two changes, or both. */
function vary(call: Call, other: Call, material: Material) {
  const { below } = material.random;
  let args = sizeOf(call.args) > LARGE && below(40) ? call.args.map((arg) => cutDown(arg, 5 + below(20))) : call.args;
  const names: string[] = [];
  let rank = 0;
  const swapped = below(args.length);
  const isAlike = other.args.length === args.length && args.length > 1 && typeof other.args[swapped] !== 'object';
  if (isAlike && below(3) === 0) {
    args = args.with(swapped, other.args[swapped] as Value);
    names.push('swap');
  }
  for (let left = (names.length > 0 ? 0 : 1) + (below(4) === 0 ? 1 : 0); left > 0; left--) {
    const at = below(args.length);
    const { value, name, validity } = mutate(args[at] as Value, material);
    args = args.with(at, value);
    names.push(name);
    rank = Math.max(rank, WORST_LAST.indexOf(validity));
  }
  return { args, name: names.includes('huge') ? 'huge' : names.at(-1), validity: WORST_LAST[rank] as Validity };
}

/** New cases from the recorded ones. Half of them vary the calls of the functions with these names. */
export function deriveCases(recorded: Case[], names: Set<string>, material: Material): Trial[] {
  const { pick, below } = material.random;
  const sources = recorded.flatMap(({ calls, isPinned }) =>
    calls.flatMap(({ args }, step): Source[] => (args.length > 0 ? [{ calls, step, isPinned }] : [])),
  );
  const callOf = ({ calls, step }: Source) => calls[step] as Call;
  const all = [...Map.groupBy(sources, (source) => callOf(source).name)];
  const favoured = all.filter(([name]) => names.has(name));
  const derived = new Map<string, Trial>();
  let room = MOST.characters;
  for (let tries = 0; all.length > 0 && tries < 2 * MOST.cases && derived.size < MOST.cases && room > 0; tries++) {
    const [name, ofFunction] = pick(tries % 2 && favoured.length > 0 ? favoured : all);
    const source = pick(ofFunction);
    const call = callOf(source);
    const varied = vary(call, callOf(pick(ofFunction)), material);
    // After the recorded calls, it shows a cache that is stale or has too coarse a key, and a result that is reused.
    const isAppended = below(4) === 0;
    const step = isAppended ? source.calls.length : source.step;
    const after = isAppended
      ? source.calls.filter(({ callee }) => callee.kind === 'result').slice(-MOST.callsAfter)
      : source.calls.slice(step + 1, step + 1 + MOST.callsAfter);
    // What has been set up, such as a router or a compiled schema, is worth several calls.
    const others = source.step > 0 && varied.validity === 'valid' && call.callee.kind === 'result' ? MOST.variants : 0;
    const more = Array.from({ length: others }, () => vary(call, callOf(pick(ofFunction)), material))
      .filter(({ validity }) => validity === 'valid')
      .map(({ args }) => ({ ...call, args }));
    const calls = [...source.calls.slice(0, step), { ...call, args: varied.args }, ...after, ...more];
    const text = JSON.stringify(calls);
    room -= text.length;
    const changed = { step, validity: varied.validity };
    derived.set(text, { calls, isPinned: source.isPinned, group: `${name} ${varied.name}`, changed });
  }
  return [...derived.values()];
}

/** In an order of which any beginning is a fair sample, since the original's time may run out. */
export function interleave(recorded: Trial[], derived: Trial[]): Trial[] {
  return [...inTurn([recorded, derived.filter((_, at) => at % 2 === 0), derived.filter((_, at) => at % 2 === 1)])];
}

function* smallerValues(value: Value): Generator<Value> {
  if (typeof value === 'number' && Number.isInteger(value) && Math.abs(value) > 1)
    yield* [1, 2, value / 10, value / 2, value - 1].map((n) => Math.trunc(n) * (n > 0 && value < 0 ? -1 : 1) || 1);
  const items: Value[] = typeof value === 'string' ? [...value] : partsOf(value);
  const from = (parts: Value[]) => (typeof value === 'string' ? parts.join('') : withParts(value, parts));
  if (typeof value === 'string' || isSequence(value)) {
    for (const length of new Set([1, 2, 3, 5, ...[8, 4, 2].map((share) => Math.ceil(items.length / share))])) {
      const stride = Math.max(length > 5 ? length : 1, Math.ceil(items.length / 50));
      for (let at = 0; at < items.length && length < items.length; at += stride) {
        yield from(items.slice(at, at + length));
        if (at % length === 0) yield from(items.toSpliced(at, length));
      }
    }
  }
  if (typeof value === 'string') return;
  for (const [at, item] of items.slice(0, 20).entries())
    for (const smaller of smallerValues(item).take(60)) yield from(items.with(at, smaller));
}

/** Cases like this one with fewer calls or smaller arguments, smallest first. `step` is the call that shows a fault. */
export function smallerCases(trial: Trial, step: number, most: number): Trial[] {
  const { calls } = trial;
  const steps = [...calls.keys()];
  const fewer = [
    [step],
    steps.slice(0, step + 1),
    ...steps.flatMap((other) => [[other, step], steps.toSpliced(other, 1), steps.slice(other)]),
  ].map((wanted) => extract(calls, [...wanted, step]));
  const lighter = calls.slice(0, calls[step]?.repeatMs ? 0 : step + 1).flatMap((call, at) =>
    call.args.flatMap((arg, position) =>
      smallerValues(arg)
        .take(calls.length > 3 ? 0 : 400)
        .map((value) => calls.with(at, { ...call, args: call.args.with(position, value) }))
        .toArray(),
    ),
  );
  const size = sizeOf(calls);
  const smaller = [...new Set([...fewer, ...lighter].map((each) => JSON.stringify(each)))]
    .filter((text) => text.length < size)
    .sort((a, b) => a.length - b.length);
  // The smallest mostly show nothing, so the rest have their share of the places.
  const stride = Math.ceil(smaller.length / most);
  const validity = trial.changed?.validity ?? 'valid';
  return smaller
    .filter((_, at) => at < most / 2 || at % stride === 0)
    .map((text) => ({ ...trial, calls: JSON.parse(text), changed: { step: 0, validity } }));
}
