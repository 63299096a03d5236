import { parseImage } from './readers/image.ts';
import type { Service } from './readers/compose/service.ts';

const ALIASES = new Map([
  ['postgresql', 'postgres'],
  ['mongodb', 'mongo'],
]);
/** In words. */
const LONGEST_NAME = 5;
/** In letters. */
const OPENING = 6;

/** One spelling for `Home Assistant`, `home-assistant` and `homeassistant`. */
export function nameKey(name: string): string {
  const key = name.toLowerCase().replace(/[^\p{L}\d]/gu, '');
  return ALIASES.get(key) ?? key;
}

/** What a doc may call a service. */
export const namesOf = ({ name, containerName, image }: Service) =>
  [...new Set([name, containerName, image && parseImage(image.value).name].map((each) => nameKey(each ?? '')))].filter(
    Boolean,
  );

interface Mention {
  key: string;
  start: number;
  end: number;
}

export type NameFinder = (text: string) => Mention[];

/** Finds where a text uses any of these keys, as whole words. The time it takes does not grow with their number. */
export function nameFinder(keys: Iterable<string>): NameFinder {
  const known = new Set(keys);
  // Most words start no name, and are passed over with one look.
  const openings = new Set(
    [...known, ...ALIASES.keys()].flatMap((key) => Array.from({ length: OPENING }, (_, n) => key.slice(0, n + 1))),
  );
  return (text) => {
    const words = [...text.toLowerCase().matchAll(/[\p{L}\d]+/gu)];
    const mentions: Mention[] = [];
    words.forEach(({ 0: opening, index: start }, first) => {
      if (!openings.has(opening.slice(0, OPENING))) return;
      let joined = '';
      for (const { 0: word, index } of words.slice(first, first + LONGEST_NAME)) {
        joined += word;
        const key = ALIASES.get(joined) ?? joined;
        if (known.has(key)) mentions.push({ key, start, end: index + word.length });
      }
    });
    return mentions;
  };
}
