import { parseImage } from './readers/image.ts';
import type { Service } from './readers/reader.ts';

const ALIASES = new Map([
  ['postgresql', 'postgres'],
  ['mongodb', 'mongo'],
]);
const GENERIC = new Set(
  `app apps application service services server client web webui webserver www api frontend backend main core base common default
  system stack cluster kube k8s kubernetes docker podman systemd container chart helm operator controller agent manager worker
  runner proxy gateway ingress database data storage config configs secrets network networking monitoring metrics logs media home
  dashboard dashboards admin tools backup backups test dev prod production staging internal external local public private the and
  ngx community instance namespace resources templates files setup install infra infrastructure security auth dns vpn
  quadlet quadlets compose stacks containers github gitlab google`.split(/\s+/),
);
/** In words. */
const LONGEST_NAME = 5;
/** In letters. */
const OPENING = 6;

/** One spelling for `Home Assistant`, `home-assistant` and `homeassistant`. */
export function nameKey(name: string): string {
  const key = name.toLowerCase().replace(/[^\p{L}\d]/gu, '');
  return ALIASES.get(key) ?? key;
}

const writtenNames = ({ name, containerName, image, aliases = [] }: Service) =>
  [name, containerName, image && parseImage(image.value).name, ...aliases].filter((each) => each !== undefined);

/** What a doc may call a service. */
export const namesOf = (service: Service) => [...new Set(writtenNames(service).map(nameKey))].filter(Boolean);

export const wordsOf = (name: string) => name.toLowerCase().match(/[\p{L}\d]+/gu) ?? [];

export const isGeneric = (word: string) => GENERIC.has(word) || word.length < 3;

/** The words of a name that tell it from others: `paperless` of `paperless-ngx-server`. */
export const distinctiveWords = (name: string) => wordsOf(name).filter((word) => !isGeneric(word));

/** A service's names as people shorten them. */
export const coreNames = (service: Service) =>
  writtenNames(service)
    .map((name) => nameKey(distinctiveWords(name).join('')))
    .filter(Boolean);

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
