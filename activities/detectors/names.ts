import { parseImage } from './compose/image.ts';
import type { Service } from './compose/service.ts';

const ALIASES = new Map([
  ['postgresql', 'postgres'],
  ['mongodb', 'mongo'],
]);
const LONGEST_NAME = 5;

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

/** Where a text uses any of the known names, as whole words. The time it takes does not grow with their number. */
export function mentionsIn(text: string, known: { has(key: string): boolean }): Mention[] {
  const words = [...text.toLowerCase().matchAll(/[\p{L}\d]+/gu)];
  const mentions: Mention[] = [];
  for (const [first, { index: start }] of words.entries()) {
    let joined = '';
    for (const { 0: word, index } of words.slice(first, first + LONGEST_NAME)) {
      joined += word;
      const key = ALIASES.get(joined) ?? joined;
      if (known.has(key)) mentions.push({ key, start, end: index + word.length });
    }
  }
  return mentions;
}
