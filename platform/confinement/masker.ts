import { isRandom } from '../../domain/credentials.ts';
import { createFinder, type Finder, SEED, type Span } from './finder.ts';
import { lettersOf, literalsOf, spellingsOf } from './spellings.ts';

/** Programs cut a long value short, so a piece of this length is masked too. Words recur by chance, and need more. */
const PIECE = { random: 10, words: 16 };
/** With fewer letters, `PORT=3000` would be found in "on port 3000". */
const FEWEST_LETTERS_OF_SETTING = 12;
/** Code may hold a shorter credential by chance, such as the `postgres` of a developer's database. */
const SHORTEST_IN_CODE = 16;
/** A line of `xxd` or `od`, which may show each byte twice. */
const DUMP_LINE = /^0[\da-f]{6,7}:? .*\*\*\*.*/gm;

interface Values {
  literal: Finder;
  spelt: Finder;
}

const noValues = (): Values => ({ literal: createFinder(), spelt: createFinder() });

function addTo({ literal, spelt }: Values, value: string, piece: number, fewestLetters = SEED) {
  for (const text of literalsOf(value)) literal.add(text);
  for (const { letters, width } of spellingsOf(value))
    if (letters.length >= fewestLetters) spelt.add(letters, Math.floor(piece * width));
}

function findIn(text: string, ...kinds: Values[]): Span[] {
  const known = kinds.filter(({ literal }) => !literal.isEmpty());
  if (known.length === 0) return [];
  const { letters, places } = lettersOf(text);
  const placed = ([start, end]: Span): Span => [places[start] as number, (places[end - 1] as number) + 1];
  return known.flatMap(({ literal, spelt }) => [...literal.find(text), ...spelt.find(letters).map(placed)]);
}

/** Each line stays a line. */
function blank(text: string, spans: Span[]): string {
  if (spans.length === 0) return text;
  const merged: Span[] = [];
  for (const [start, end] of spans.sort((a, b) => a[0] - b[0])) {
    const last = merged.at(-1);
    if (last && start < last[1]) last[1] = Math.max(last[1], end);
    else merged.push([start, end]);
  }
  const parts = merged.map(
    ([start, end], index) =>
      text.slice(merged[index - 1]?.[1] ?? 0, start) + text.slice(start, end).replace(/.+/g, '***'),
  );
  return (parts.join('') + text.slice(merged.at(-1)?.[1])).replace(DUMP_LINE, '***');
}

/**
 * Output is also read line by line, where a key of several lines never shows whole. Masking a value as short as `true`
 * would garble output and protect nothing.
 */
const partsOf = (values: string[]) =>
  [...new Set(values.flatMap((value) => [value, ...value.split('\n').map((line) => line.trim())]))].filter(
    ({ length }) => length >= SEED,
  );

export type Masker = ReturnType<typeof createMasker>;

export function createMasker() {
  const [credentials, settings, inCode] = [noValues(), noValues(), noValues()];
  let longest = 0;
  return {
    /** Keys, tokens and passwords. */
    add(values: string[]) {
      for (const value of partsOf(values)) {
        addTo(credentials, value, isRandom(value.replace(/[^\w\s.-]/g, '')) ? PIECE.random : PIECE.words);
        if (value.length >= SHORTEST_IN_CODE && !value.startsWith('-----'))
          addTo(inCode, value, Infinity, SHORTEST_IN_CODE);
        longest = Math.max(longest, value.length);
      }
    },
    /** Values that are private, but may be harmless. */
    addSettings(values: string[]) {
      for (const value of partsOf(values)) {
        addTo(settings, value, Infinity, FEWEST_LETTERS_OF_SETTING);
        longest = Math.max(longest, value.length);
      }
    },
    mask: (text: string) => blank(text, findIn(text, credentials, settings)),
    maskCredentials: (text: string) => blank(text, findIn(text, credentials)),
    holdsCredential: (text: string) => findIn(text, inCode).length > 0,
    /** So many characters beside a cut may be part of a secret that is no longer recognised. */
    margin: () => 2 * longest,
  };
}
