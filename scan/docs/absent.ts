import { distinct } from '../../domain/lists.ts';
import type { Detected, Detector, Knowledge } from '../detector.ts';
import { distinctiveWords, nameFinder, nameKey, namesOf } from '../names.ts';
import { ABSENCE } from '../presence.ts';
import { isBacking, PRODUCTS } from '../products.ts';
import { cite } from '../read/files.ts';
import { isKeptCurrent } from '../read/places.ts';
import { asPages, inListings, inSentences, type Known, listedNames, type Mention, onFrontPage } from './mentions.ts';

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
  const published = new Set(
    services.flatMap(({ ports = [] }) => ports.map(({ value }) => String(value.published?.[0]))),
  );
  const hasCharts = services.some(({ format }) => format === 'Helm');
  const isNamed = presence.traces(current.flatMap(listedNames).filter((name) => !presence.isDeclared(name)));
  const known: Known = {
    isPresent: (name) => presence.isDeclared(name) || isNamed(name),
    isDeclared: presence.isDeclared,
    wasRemoved: (name) => removed.has(nameKey(name)) && distinctiveWords(name).length > 0,
    // A chart may bring a database that its values never name.
    isProduct: (name) => PRODUCTS.has(nameKey(name)) && !(hasCharts && isBacking(nameKey(name))),
    isPublished: (port) => published.has(port),
    namesIn: nameFinder([...PRODUCTS, ...services.flatMap(namesOf)]),
  };
  const mentions = distinct(
    [
      ...current.flatMap((doc) => [...inListings(doc, known), ...onFrontPage(doc, known), ...inSentences(doc, known)]),
      ...asPages(current, known),
    ],
    ({ doc, name }) => `${doc.file.path} ${nameKey(name)}`,
  ).filter(({ names }) => !names.some(presence.isDeclared));
  const hasTrace = presence.traces(mentions.flatMap(({ names }) => names));
  const mayRun = presence.mayRun(mentions.flatMap(({ names }) => names));
  const isThere = ({ names, isInPassing }: Mention) =>
    names.some((name) => (known.wasRemoved(name) && !isInPassing ? mayRun(name) : hasTrace(name)));
  return mentions.filter((mention) => !isThere(mention)).map(absent);
}

/** Services that the docs present as running, and whose stack was deleted or of which the repository has no trace. */
export const absentServices: Detector = { name: 'absent', detect };
