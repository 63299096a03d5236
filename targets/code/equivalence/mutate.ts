import { isTagged, type Language, type Value } from './protocol.ts';
import { isSequence, partsOf, type Random, sizeOf, withParts } from './values.ts';

/**
 * How sure it is that the original was meant to take a derived input. A `doubtful` one breaks a rule that all the
 * recorded ones kept, as a negative count does. A `wrong` one has another type, and a `missing` one is an argument that is null.
 */
export type Validity = 'valid' | 'doubtful' | 'missing' | 'wrong';

export interface Mutation {
  value: Value;
  name: string;
  validity: Validity;
}

export interface Material {
  random: Random;
  language: Language;
  /** The literals on the lines that the candidate changes. New branches hang on these. */
  texts: string[];
  numbers: number[];
}

const LONGEST = 20_000;
const SPACES = [' ', '  ', '\t', '\n', '\r\n', '\u00a0', '\u2003'];
const LETTERS = ['é', 'e\u0301', 'Å', 'ñ', 'ß', 'İ', 'ﬁ', 'ø', 'Σ', 'ж', '中', '😀', '²', '٣'];
const SIGNS = [...'-_.,:;/\\|&%+=*?#@!"\'<>()[]{}$^~`\u0000'];
const ODD_TEXTS = ['', ' ', '0', 'a', 'bad', 'constructor', '__proto__', '1.5', '-1'];
const ACCENTED: Record<string, string> = { a: 'ä', e: 'é', i: 'î', o: 'ô', u: 'ü', c: 'ç', n: 'ñ' };

type Ways<Kind> = Record<string, (value: Kind, material: Material) => Kind>;

/** Between two characters, and often at an end. */
function insert(text: string, piece: string, { below, pick }: Random): string {
  const characters = [...text];
  const anywhere = below(characters.length + 1);
  return characters.toSpliced(pick([0, characters.length, anywhere, anywhere]), 0, piece).join('');
}

/** A length that matters: just past a number in the change, or one of the usual sizes. */
const someLength = ({ random, numbers }: Material) =>
  random.pick([random.pick([20, 70, 300, 1100]), ...numbers.filter((n) => n > 2 && n < LONGEST).map(Math.floor)]) +
  random.below(3);

const TEXT: Ways<string> = {
  upper: (text) => text.toUpperCase(),
  lower: (text) => text.toLowerCase(),
  'mixed case': (text, { random }) => text.replace(/\p{L}/gu, (c) => (random.below(2) ? c.toUpperCase() : c)),
  space: (text, { random }) => insert(text, random.pick(SPACES), random),
  spaces: (text, { random }) => text.replaceAll(' ', random.pick(SPACES)),
  letter: (text, { random }) => insert(text, random.pick(LETTERS), random),
  accents: (text) => text.replace(/[aeioucn]/g, (c) => ACCENTED[c] ?? c),
  sign: (text, { random }) => insert(text, random.pick(SIGNS).repeat(1 + random.below(2)), random),
  digits: (text, { random }) =>
    text.replace(/\d+/g, (run) => (random.below(2) ? run : random.pick(['0', `0${run}`, `${random.below(120)}`]))),
  'cut out': (text, { random }) => [...text].toSpliced(random.below(text.length), 1 + random.below(2)).join(''),
  start: (text, { random }) => [...text].slice(0, random.below(text.length)).join(''),
  end: (text, { random }) => [...text].slice(random.below(text.length)).join(''),
  twice: (text, { random }) => text + random.pick(['', ' ']) + text,
  long: (text, material) => text.padEnd(someLength(material), text || 'a').toWellFormed(),
  // Fast paths begin at some length, and forget a kind of character.
  'long and mixed': (text, material) =>
    text.padEnd(someLength(material), text || 'a').toWellFormed() +
    material.random.pick([SIGNS, SPACES, LETTERS]).join(''),
  mixed: (text, { random }) =>
    insert(
      text,
      random
        .shuffle(random.pick([SIGNS, SPACES, LETTERS]))
        .slice(0, 12)
        .join(''),
      random,
    ),
  odd: (_, { random }) => random.pick(ODD_TEXTS),
  literal: (text, { random, texts }) => {
    const literal = random.pick(texts.length > 0 ? texts : SIGNS);
    return random.below(3) ? insert(text, literal, random) : literal;
  },
};

const INTEGER: Ways<number> = {
  small: (_, { random }) => random.below(4),
  next: (n, { random }) => n + random.pick([1, 2, n > 0 ? -1 : 3]),
  smaller: (n, { random }) => Math.trunc(n * random.fraction()),
  larger: (n, { random }) => n * 2 + random.below(10),
  negative: (n) => -n || -1,
  literal: (n, { random, numbers }) =>
    Math.floor(random.pick([n, 256, ...numbers.filter((each) => each <= 1e6)])) + random.below(2),
  // JavaScript's bit operators stop at 32 bits. Python has no such edge, and would only fill its memory.
  huge: (_, { random, language }) =>
    random.pick(language === 'node' ? [70_000, 2 ** 31, 2 ** 32] : [70_000]) + random.below(9),
};

const FRACTION: Ways<number> = {
  near: (n, { random }) => n * (0.5 + random.fraction()),
  whole: (n) => Math.round(n),
  half: (n) => Math.floor(n) + 0.5,
  zero: () => 0,
  negative: (n) => -n,
  scaled: (n, { random }) => n * random.pick([1e-3, 1e3]),
};

const SEQUENCE: Ways<Value[]> = {
  empty: () => [],
  one: (items, { random }) => [random.pick(items)],
  shorter: (items, { random }) => items.slice(0, 1 + random.below(items.length)),
  duplicate: (items, { random }) => items.flatMap((item) => (random.below(2) ? [item, item] : [item])),
  reversed: (items) => items.toReversed(),
  shuffled: (items, { random }) => random.shuffle(items),
  long(items, material) {
    const length = Math.min(someLength(material), (10 * LONGEST * items.length) / sizeOf(items));
    return Array.from({ length }, (_, at) => items[Math.floor((at * items.length) / length)] as Value);
  },
};

function apply<Kind>(ways: Ways<Kind>, value: Kind, material: Material) {
  const [name, way] = material.random.pick(Object.entries(ways));
  return { name, changed: way(value, material) };
}

const isSorted = (items: Value[]) =>
  items.length > 2 &&
  items.every((item, at) => typeof item !== 'object' && (at === 0 || (items[at - 1] as number) <= (item as number)));

function ofOtherType(value: Value, { random, language }: Material): Mutation {
  const nothing: Value[] = language === 'node' ? [null, { kind: 'undefined' }] : [null];
  if (random.below(2)) return { value: random.pick(nothing), name: 'nothing', validity: 'missing' };
  const others: Value[] =
    language === 'node'
      ? [1, 1.5, 'a', true, [], { kind: 'object', fields: {} }, { kind: 'number', text: 'NaN' }]
      : [1, 'a', [], { kind: 'map', items: [] }, { kind: 'float', text: '1.5' }, { kind: 'bytes', text: 'a' }];
  return { value: random.pick(others.filter((other) => other !== value)), name: 'type', validity: 'wrong' };
}

function mutateNumber(value: number, ways: Ways<number>, isItem: boolean, material: Material) {
  const { name, changed } = apply(ways, value, material);
  const isDoubtful = !isItem && ((changed < 0 && value >= 0) || name === 'huge');
  return { value: changed, name, validity: isDoubtful ? 'doubtful' : 'valid' } as const;
}

/** Changes one thing in a value. `isItem` if it is one of many alike, and so data and not a count or an index. */
export function mutate(value: Value, material: Material, isItem = false): Mutation {
  const { random } = material;
  const kind = isTagged(value) ? value.kind : undefined;
  if (kind !== 'keywords' && random.below(12) === 0) return ofOtherType(value, material);
  if (typeof value === 'boolean') return { value: !value, name: 'opposite', validity: 'valid' };
  if (typeof value === 'number')
    return mutateNumber(value, Number.isInteger(value) ? INTEGER : FRACTION, isItem, material);
  if (typeof value === 'string' || (isTagged(value) && kind === 'bytes')) {
    const { name, changed } = apply(TEXT, isTagged(value) ? (value.text ?? '') : value, material);
    return { value: kind ? { kind, text: changed } : changed, name, validity: 'valid' };
  }
  if (isTagged(value) && kind === 'float' && Number.isFinite(Number(value.text))) {
    const mutation = mutateNumber(Number(value.text), FRACTION, isItem, material);
    return { ...mutation, value: { kind, text: String(mutation.value) } };
  }
  const parts = partsOf(value);
  if (parts.length === 0)
    return kind === 'keywords' ? { value, name: 'same', validity: 'valid' } : ofOtherType(value, material);

  let mutation: Mutation & { value: Value[] };
  if (isSequence(value) && random.below(2)) {
    const { name, changed } = apply(SEQUENCE, parts, material);
    // A short list of mixed things, or a pair, is a record: its length and order are part of its type.
    const isRecord = new Set(parts.map((part) => typeof part)).size > 1 || (isItem && parts.length === 2);
    mutation = { value: changed, name, validity: isRecord ? 'wrong' : 'valid' };
  } else {
    const at = random.below(parts.length);
    const inner = mutate(parts[at] as Value, material, isSequence(value));
    const validity = inner.validity === 'missing' ? 'wrong' : inner.validity;
    mutation = { ...inner, validity, value: parts.with(at, inner.value) };
  }
  const losesOrder =
    mutation.validity === 'valid' && isSorted(parts) && mutation.value.length > 1 && !isSorted(mutation.value);
  return {
    ...mutation,
    value: withParts(value, mutation.value),
    validity: losesOrder ? 'doubtful' : mutation.validity,
  };
}
