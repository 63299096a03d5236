import { posix } from 'node:path';
import { distinct } from '../../domain/lists.ts';
import type { Detected, Detector, Knowledge } from '../detector.ts';
import { distinctiveWords, nameFinder, nameKey } from '../names.ts';
import { ABSENCE } from '../presence.ts';
import { isBacking, PRODUCTS } from '../products.ts';
import { cite } from '../read/files.ts';
import { type Doc, lineIn } from '../read/markdown.ts';
import { isKeptCurrent, NOT_THE_PRESENT } from '../read/places.ts';
import { statedImages } from './images.ts';
import { type Entry, listingsOf, pageSubject } from './listings.ts';

/** It does not run yet, no longer runs, or runs where the repository does not reach. */
const NOT_HERE =
  /\b(plan(ned|s)?|future|soon|next|later|todo|wip|maybe|consider\w*|evaluat\w+|candidates?|potential|possible|optional(ly)?|option|alternatives?|instead|e\.g|such as|examples?|if you|could|recommended|suggest\w*|supported|vs|was|were|remov\w+|retired|replac\w+|deprecated|decommission\w*|disabled|archived|inactive|former(ly)?|previous(ly)?|legacy|old|dropped|migrat\w+|no longer|not|never|external(ly)?(?!-)|outside|elsewhere|separate|manual(ly)?|cloud|saas|hosted on|managed|native(ly)?|bare.?metal|add-?ons?|vms?|lxcs?|nas|truenas|synology|unraid|router|raspberry|vps|references?|resources|links|credits|thanks|acknowledg\w+|inspir\w+|see also|related|clients?)\b|❌|🚧|⏳|🔜|📋|\[ \]/iu;
/** Docs whose job it is to say what runs. */
const OVERVIEW = /^(\.github\/|docs?\/)?(readme|index)\.md$|architecture|overview|services|inventory|catalog|applications|apps\.md/i;
const FEWEST_PAGES = 3;

/** A place where a doc presents something as a running service. It is there if any of its `names` is. */
interface Mention {
  doc: Doc;
  line: number;
  name: string;
  names: string[];
}

const isElsewhere = (...texts: string[]) => texts.some((text) => NOT_HERE.test(text));
const isSetAside = (context: string[]) => isElsewhere(...context.slice(1)) || context.some((text) => NOT_THE_PRESENT.test(text));
const spellings = (name: string) => [name, ...distinctiveWords(name)];

function absent({ doc: { file }, line, name }: Mention): Detected {
  const { path } = file;
  return {
    type: 'documentation',
    source: ABSENCE,
    subject: `${name} in ${path}`,
    importance: 48,
    citations: [cite(file, line, name)],
    title: `${path} documents ${name}, but nothing declares it`,
    task: `Remove ${name} from ${path}, say there where it runs, or declare it.`,
    cause: {
      subject: `absent services in ${path}`,
      title: `${path} documents several services that nothing declares`,
      task: `Remove the cited services from ${path}, say there where they run, or declare them.`,
    },
    batch: {
      subject: 'absent services',
      title: 'Several docs describe services that nothing declares',
      task: 'Remove the cited services from the docs, say there where they run, or declare them.',
    },
  };
}

async function detect({ docs, records, services, presence }: Knowledge): Promise<Detected[]> {
  if (services.length === 0 || presence.unseen) return [];
  const dated = new Set(records.map(({ doc }) => doc));
  const current = docs.filter((doc) => !dated.has(doc) && isKeptCurrent(doc.file.path));
  const removed = await presence.removed();
  const wasRemoved = (name: string) => removed.has(nameKey(name)) && distinctiveWords(name).length > 0;
  const isDeclared = (name: string) => spellings(name).some(presence.isDeclared);
  const published = new Set(services.flatMap(({ ports = [] }) => ports.map(({ value }) => String(value.published?.[0]))));
  const hasCharts = services.some(({ format }) => format === 'Helm');
  /** A chart may bring a database that its values never name. */
  const isProduct = (name: string) => PRODUCTS.has(nameKey(name)) && !(hasCharts && isBacking(nameKey(name)));

  /** A list of which at least half is declared is a list of what runs here. */
  function inListings(doc: Doc): Mention[] {
    const hasOwnPort = ({ text, hasAddress }: Entry) => hasAddress && !text.match(/\d{2,5}/g)?.some((port) => published.has(port));
    return listingsOf(doc)
      .filter((entries) => 2 * entries.filter(({ name }) => isDeclared(name)).length >= entries.length)
      .flat()
      .filter((entry) => wasRemoved(entry.name) || (OVERVIEW.test(doc.file.path) && isProduct(entry.name)) || hasOwnPort(entry))
      .filter(({ text, context }) => !isElsewhere(text) && !isSetAside(context))
      .map(({ name, line }) => ({ doc, line, name, names: spellings(name) }));
  }

  const shelves = Map.groupBy(current, ({ file: { path } }) => posix.dirname(path.replace(/\/(readme|index)\.md$/i, '')));
  const catalogues = [...shelves.values()].filter((pages) => {
    const known = pages.filter(({ file }) => presence.isDeclared(pageSubject(file.path))).length;
    return known >= FEWEST_PAGES && 2 * known >= pages.length;
  });
  const inCatalogue = new Set(catalogues.flat());

  /** A page that is named after a service: it gives the image, stands among the pages of others, or outlived its stack. */
  function asPage(doc: Doc): Mention[] {
    const name = pageSubject(doc.file.path);
    const [title] = doc.blocks;
    if (!title || isDeclared(name) || isElsewhere(...doc.blocks.slice(0, 3).map(({ text }) => text))) return [];
    const images = statedImages(doc);
    const own = images.find((image) => nameKey(image.name).includes(nameKey(name)));
    const isOfService = own || wasRemoved(name) || (inCatalogue.has(doc) && (isProduct(name) || images.length > 0));
    const names = [...spellings(name), ...images.map((image) => image.name).filter((each) => !isBacking(nameKey(each)))];
    return name && isOfService ? [{ doc, line: own?.line ?? title.line, name, names }] : [];
  }

  const removedIn = nameFinder([...removed.keys()].filter((key) => isProduct(key)));
  /** The front page tells of a product whose stack was deleted. */
  const inProse = (doc: Doc): Mention[] =>
    (/^(\.github\/)?readme\.md$/i.test(doc.file.path) ? doc.blocks : [])
      .filter(({ kind, under, intro = '' }) => kind !== 'code' && !isSetAside([...under, intro]))
      .flatMap((block) =>
        removedIn(block.text)
          .filter(({ start, end }) => !isElsewhere(sentenceAround(block.text, start, end)))
          .map(({ start, end }) => ({ doc, line: lineIn(block, start), name: block.text.slice(start, end), names: [block.text.slice(start, end)] })),
      );

  const mentions = current
    .flatMap((doc) => distinct([...inProse(doc), ...inListings(doc), ...asPage(doc)], ({ name }) => nameKey(name)))
    .filter(({ names }) => !names.some(presence.isDeclared));
  const hasTrace = presence.traces(mentions.flatMap(({ names }) => names));
  return mentions.filter(({ names }) => !names.some(hasTrace)).map(absent);
}

const sentenceAround = (text: string, start: number, end: number) =>
  (text.slice(0, start).split(/[.!?]\s/).at(-1) ?? '') + (text.slice(end).split(/[.!?,]\s/)[0] ?? '');

/** Services that the docs present as running, and of which the repository has no trace. */
export const absentServices: Detector = { name: 'absent', detect };
