import type { Detected, Detector, Knowledge } from '../detector.ts';
import { statedImages } from '../docs/images.ts';
import { coreNames, nameKey } from '../names.ts';
import { cite } from '../read/files.ts';
import { type Doc, lineIn } from '../read/markdown.ts';
import { isKeptCurrent } from '../read/places.ts';
import { parseImage } from '../readers/image.ts';
import type { Service } from '../readers/reader.ts';
import { declarations } from './declared.ts';
import { isSetAside } from './docs.ts';
import { HEDGE, sentencesIn } from './prose.ts';

/** An image from any other registry may be a mirror or a build of the one that a doc names. */
const PUBLIC = /^(docker\.io|ghcr\.io|lscr\.io|quay\.io|gcr\.io|registry\.k8s\.io|codeberg\.org|public\.ecr\.aws)$/;
/** Without a slash, `db:5432` is an image only if it is called one. */
const IN_PROSE =
  /(?:(?<=\b(?:runs?|uses?|using|image(?: is)?|from) `)[a-z\d][\w.-]*(?:\/[\w.-]+)+|(?<=\bimage(?: is)? `)[a-z][\w.-]*):[\w.-]+(?=`)/g;
const RUNNER = /^\s*(?:the )?`?([\w-]+)`?(?: service| container)? (?:runs|uses) (?:the image )?`$/i;
const DERIVED = /\b(based on|built|builds?|fork|mirror|upstream|custom)\b/i;

/** The words of an image's own name say nothing. */
const isPlain = (text: string) => ![HEDGE, DERIVED].some((words) => words.test(text.replace(/\S+\/\S+/g, '')));

interface Statement {
  reference: string;
  line: number;
  /** What it is said of, the surest first. */
  subjects: (string | undefined)[];
}

function statementsIn(doc: Doc): Statement[] {
  const labelled = statedImages(doc)
    .filter(({ block, text }) => !isSetAside(block) && isPlain(text.split('(')[0] ?? '') && !DERIVED.test(text))
    .map(({ reference, line, subject, name }) => ({ reference, line, subjects: [subject, name] }));
  const inProse = doc.blocks
    .filter((block) => block.text.includes('`') && !isSetAside(block))
    .flatMap((block) =>
      sentencesIn(block.text)
        .filter(([sentence]) => isPlain(sentence))
        .flatMap(({ 0: sentence, index }) =>
          [...sentence.matchAll(IN_PROSE)].map(({ 0: reference, index: at }) => ({
            reference,
            line: lineIn(block, index + at),
            subjects: [RUNNER.exec(sentence.slice(0, at))?.[1], parseImage(reference).name],
          })),
        ),
    );
  return [...labelled, ...inProse];
}

function isOther(repository: string, { image, files }: Service): boolean {
  const declared = image && parseImage(image.value);
  if (!declared || !PUBLIC.test(declared.registry ?? 'docker.io')) return false;
  const isSame =
    `/${declared.repository}`.endsWith(`/${repository}`) || `/${repository}`.endsWith(`/${declared.repository}`);
  // One publisher's paths differ from registry to registry.
  const outline = (path: string) => nameKey(path.replace(/\/.*\//, '/'));
  // Its file may offer the doc's image as a choice.
  const offered = new RegExp(`${RegExp.escape(repository)}(?![\\w/-])`, 'i');
  return (
    !isSame &&
    outline(repository) !== outline(declared.repository) &&
    !(repository.includes('/') && files.some(({ text }) => offered.test(text)))
  );
}

function detect(knowledge: Knowledge): Detected[] {
  const declared = declarations(knowledge);
  const records = new Set(knowledge.records.map(({ doc }) => doc));
  return knowledge.docs.flatMap((doc) => {
    const { path } = doc.file;
    if (records.has(doc) || !isKeptCurrent(path)) return [];
    const scope = declared.scopeOf(path);
    const stack = declared.stack(scope);
    return statementsIn(doc).flatMap(({ reference, line, subjects }): Detected[] => {
      const { repository } = parseImage(reference);
      const named = subjects.map((subject = '') => declared.candidates({ key: nameKey(subject) }, scope));
      // A stack's own doc speaks of its main service, unless the image is plainly a helper's.
      const main = stack
        .slice(0, 1)
        .filter((service) => coreNames(service).some((name) => nameKey(repository).includes(name)));
      const services = named.find((found) => found.length > 0) ?? main;
      const [{ image, label } = {}] = services;
      if (!image || ![...services, ...stack].every((service) => isOther(repository, service))) return [];
      const other = image.citations[0]?.path;
      return [
        {
          type: 'fact-reconciliation',
          subject: `${label} image in ${path}`,
          importance: 52,
          citations: [cite(doc.file, line, reference), ...image.citations],
          title: `${path} gives the image of ${label} as ${repository}, but ${other} has ${parseImage(image.value).repository}`,
          task: `Settle the image of ${label}: correct ${path} (${reference}) or ${other}.`,
          cause: {
            subject: `images in ${path}`,
            title: `${path} gives other images than are declared`,
            task: `Settle the images in ${path}: in each cited pair, correct the side that is wrong.`,
          },
          batch: {
            subject: 'images',
            title: 'Several docs give other images than are declared',
            task: 'Settle the images: in each cited pair, correct the side that is wrong.',
          },
        },
      ];
    });
  });
}

/** Docs that give a service another image than the declared one. Another tag of the same image is a matter of version. */
export const images: Detector = { name: 'images', detect };
