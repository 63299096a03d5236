// The ways in which a doc presents something as a service that runs.
import { posix } from 'node:path';
import { distinctiveWords, type NameFinder, nameKey } from '../names.ts';
import { isBacking } from '../products.ts';
import { type Block, type Doc, lineIn } from '../read/markdown.ts';
import { NOT_THE_PRESENT } from '../read/places.ts';
import { statedImages } from './images.ts';
import { type Entry, listingsOf, pageSubject } from './listings.ts';

/** It does not run yet, no longer runs, or runs where the repository does not reach. */
const NOT_HERE =
  /\b(plan(ned|s)?|future|soon|next|later|todo|wip|maybe|consider\w*|evaluat\w+|candidates?|potential|possible|optional(ly)?|option|alternatives?|instead|e\.g|ex|etc|such as|like|examples?|if you|could|recommended|suggest\w*|supported|vs|was|were|remov\w+|retired|replac\w+|deprecated|decommission\w*|disabled|commented|uncomment|archived|inactive|former(ly)?|previous(ly)?|legacy|old|dropped|migrat\w+|no longer|not|never|external(ly)?(?!-)|outside|elsewhere|separate|manual(ly)?|cloud|saas|hosted on|managed|native(ly)?|systemd|bare.?metal|add-?ons?|vms?|lxcs?|nas|truenas|synology|unraid|proxmox|router|raspberry|vps|references?|resources|links|credits|thanks|acknowledg\w+|inspir\w+|see also|related|clients)\b|❌|🚧|⏳|🔜|📋|\[ \]/iu;
/** What a list of services holds besides containers. */
const PLATFORM =
  /\b(ssh|s?ftp|nfs|smb|samba|cifs|ntp|dhcp|https?|rdp|vnc|cockpit|tailscale|wireguard|zerotier|cloudflare|opnsense|pfsense|unifi|backblaze|aws|azure|letsencrypt|encrypt|renovate|fail2ban|ufw|firewall|printer|switch|total|others?|all|everything)\b/i;
/** Docs whose job it is to say what runs. */
const OVERVIEW =
  /^(\.github\/|docs?\/)?(readme|index)\.md$|architecture|overview|services|inventory|catalog|applications|(apps|ports|urls|endpoints)[\w-]*\.md/i;
const FRONT_PAGE = /^(\.github\/)?readme\.md$/i;
const SHELF = /(^|\/)(services|apps|applications|stacks)$/i;
/** Says of its subject that it runs. */
const RUNS =
  /\b(runs|is running|listens|is (available|reachable|served|exposed)) (as|in|on|at) (an? |the )?(container|port \d|(http:\/\/)?localhost:\d)/i;
const FEWEST_PAGES = 3;
/** The names in a block are held against each other, pair by pair. */
const LONGEST_BLOCK = 3000;
const FEWEST_ROWS = 5;

/** A place where a doc presents something as running. It is there if any of its `names` is. */
export interface Mention {
  doc: Doc;
  line: number;
  name: string;
  names: string[];
  /** It is named within a text on something else. */
  isInPassing?: boolean;
}

/** What is known of a name. */
export interface Known {
  isDeclared(name: string): boolean;
  /** Whether it is declared, or the configuration names it. */
  isPresent(name: string): boolean;
  wasRemoved(name: string): boolean;
  isProduct(name: string): boolean;
  isPublished(port: string): boolean;
  /** Finds products and declared services. */
  namesIn: NameFinder;
}

const isElsewhere = (...texts: string[]) => texts.some((text) => NOT_HERE.test(text));
/** The first of the context is the doc's title, which may say anything of the whole lab. */
const isSetAside = (context: string[]) =>
  isElsewhere(...context.slice(1)) || context.some((text) => NOT_THE_PRESENT.test(text));
/** A removed stack or a product is known by its whole name. Any other may be declared under one of its words. */
function spellings(written: string, { wasRemoved, isProduct }: Pick<Known, 'wasRemoved' | 'isProduct'>): string[] {
  const name = withoutMaker(written);
  return wasRemoved(name) || isProduct(name) ? [name] : [name, ...distinctiveWords(name)];
}

const withoutMaker = (name: string) => name.replace(/^(apache|eclipse|hashicorp) /i, '');

/** The names in the listings of docs that say what runs. */
export const listedNames = (doc: Doc) =>
  OVERVIEW.test(doc.file.path)
    ? listingsOf(doc).flatMap((entries) => entries.map(({ name }) => withoutMaker(name)))
    : [];

/** A list of which at least half is present is a list of what runs here. */
export function inListings(doc: Doc, known: Known): Mention[] {
  const isOverview = OVERVIEW.test(doc.file.path);
  const isPublishedIn = (text: string) => text.match(/\d{2,5}/g)?.some(known.isPublished);
  const hasOwnPort = ({ text, hasAddress }: Entry) => hasAddress && !isPublishedIn(text);
  return listingsOf(doc).flatMap((entries) => {
    const share =
      entries.filter(({ name }) => [name, ...distinctiveWords(name)].some(known.isPresent)).length / entries.length;
    const declared = entries.filter(({ name }) => spellings(name, known).some(known.isDeclared));
    const isInventory = isOverview && declared.length >= 0.75 * entries.length && entries.length >= FEWEST_ROWS;
    // In a short list of ports, two stale rows are already most of it.
    const isOfPorts = entries.every(({ hasAddress }) => hasAddress) && declared.some(({ text }) => isPublishedIn(text));
    const isService = (entry: Entry) =>
      (hasOwnPort(entry) && (isOverview || (entry.isService && isOfPorts))) ||
      (known.wasRemoved(entry.name) && (isOverview || entry.isService)) ||
      (known.isProduct(withoutMaker(entry.name)) && isOverview) ||
      (isInventory && entry.isService && /^[\w .-]+$/.test(entry.name));
    return (share >= (isOfPorts ? 0.25 : 0.5) && declared.length > 0 ? entries : [])
      .filter((entry) => isService(entry) && distinctiveWords(entry.name).length > 0 && !PLATFORM.test(entry.name))
      .filter(({ text, context }) => !isElsewhere(text) && !isSetAside(context))
      .map(({ name, line }) => ({ doc, line, name, names: spellings(name, known) }));
  });
}

/** Pages that are named after a service: they give its image, stand among the pages of others, or outlived its stack. */
export function asPages(docs: Doc[], known: Known): Mention[] {
  const shelves = Map.groupBy(docs, ({ file: { path } }) => posix.dirname(path.replace(/\/(readme|index)\.md$/i, '')));
  return [...shelves].flatMap(([shelf, pages]) => {
    const others = pages.filter(({ file }) => !known.isDeclared(pageSubject(file.path)));
    const isCatalogue = pages.length - others.length >= Math.max(FEWEST_PAGES, others.length);
    return others.flatMap((doc) => {
      const name = pageSubject(doc.file.path);
      const [title] = doc.blocks;
      if (!name || !title || isElsewhere(...doc.blocks.slice(0, 3).map(({ text }) => text))) return [];
      const images = statedImages(doc);
      const own = images.find((image) => nameKey(image.name).includes(nameKey(name)));
      const isShelved =
        SHELF.test(shelf) &&
        nameKey(title.text) === nameKey(name) &&
        doc.blocks.slice(1, 3).some(({ text }) => RUNS.test(text));
      const isOfService =
        own || isShelved || known.wasRemoved(name) || (isCatalogue && (known.isProduct(name) || images.length > 0));
      const names = [
        ...spellings(name, known),
        ...images.map((image) => image.name).filter((each) => !isBacking(nameKey(each))),
      ];
      return isOfService ? [{ doc, line: own?.line ?? title.line, name, names }] : [];
    });
  });
}

const mentionAt = (doc: Doc, block: Block, { key, start, end }: ReturnType<NameFinder>[number]): Mention => ({
  doc,
  line: lineIn(block, start),
  name: block.text.slice(start, end),
  names: [key],
  isInPassing: true,
});

const clauseAround = (text: string, start: number, end: number) =>
  `${text
    .slice(0, start)
    .split(/[.!?]\s/)
    .at(-1)} ${text.slice(end).split(/[.!?]\s|,\s(?!\p{Lu})/u)[0]}`;

/** "Jellyfin runs on port 8096", in a doc that says what runs. */
export function inSentences(doc: Doc, known: Known): Mention[] {
  if (!OVERVIEW.test(doc.file.path)) return [];
  return doc.blocks
    .filter(
      ({ kind, text, under, intro = '' }) =>
        kind === 'paragraph' && text.length <= LONGEST_BLOCK && RUNS.test(text) && !isSetAside([...under, intro]),
    )
    .flatMap((block) =>
      known
        .namesIn(block.text)
        .filter(({ key, end }) => known.isProduct(key) && block.text.slice(end).search(RUNS) === 1)
        .filter(({ start, end }) => !isElsewhere(clauseAround(block.text, start, end)))
        .map((found) => mentionAt(doc, block, found)),
    );
}

/** The front page names a product whose stack was deleted, or lists one in the same breath as a declared service. */
export function onFrontPage(doc: Doc, known: Known): Mention[] {
  if (!FRONT_PAGE.test(doc.file.path)) return [];
  return doc.blocks
    .filter(
      ({ kind, text, under, intro = '' }) =>
        kind !== 'code' && text.length <= LONGEST_BLOCK && !isSetAside([...under, intro]),
    )
    .flatMap((block) => {
      const { text } = block;
      const found = known.namesIn(text);
      const declared = found.filter(({ key }) => known.isDeclared(key));
      const isList = (block.kind === 'row' || block.isItem) && !isElsewhere(text);
      const isEnumerated = (start: number, end: number) =>
        isList &&
        declared.some((other) =>
          /^( ?[,+&] |,? and | {2,})$/.test(
            other.start < start ? text.slice(other.end, start) : text.slice(end, other.start),
          ),
        );
      return found
        .filter(({ key, start, end }) => known.isProduct(key) && (known.wasRemoved(key) || isEnumerated(start, end)))
        .filter(({ start, end }) => !isElsewhere(clauseAround(text, start, end)))
        .map((each) => mentionAt(doc, block, each));
    });
}
