import { posix } from 'node:path';
import { distinct } from '../../domain/lists.ts';
import type { Detected, Detector, Knowledge } from '../detector.ts';
import { coreNames, isGeneric, nameFinder, nameKey, namesOf, wordsOf } from '../names.ts';
import { isBacking, isSidecar, PRODUCTS } from '../products.ts';
import { MARKDOWN } from '../read/docs.ts';
import { foldersAbove } from '../read/files.ts';
import { type Doc, uncommented } from '../read/markdown.ts';
import { isArchived, isSample } from '../read/places.ts';
import type { Service } from '../readers/reader.ts';
import { OTHER_DOC } from '../readers/skipped.ts';
import { mainServices } from './stacks.ts';

/** To be named here is to have been added once, or to be wished for. */
const NO_DOCUMENTATION =
  /change-?log|^\W*(changes|history|news|ideas|backlog|plans?|next[-_ ]steps|upcoming|coming soon)\W*$|release[-_ ]notes|road-?map|\bto-?dos?\b|wish-?list|^\W*(planned|future)\b/i;
const OPEN_ITEM = /^\s*[-*+] \[ \]/;

const stackNames = ({ project, folder }: Service) =>
  [project.name, posix.basename(folder)].map(nameKey).filter((name) => !isGeneric(name));

/** `wiki-sync` belongs to `wiki`, if that is a product or a service. */
const ownersOf = ({ name }: Service, isDeclared: (name: string) => boolean) =>
  wordsOf(name)
    .map((_, index, words) => words.slice(0, index + 1).join(''))
    .filter((start) => PRODUCTS.has(start) || (isDeclared(start) && !isGeneric(start)));

const isDocumentation = ({ file: { path } }: Doc) =>
  !isArchived(path) &&
  !/^releases\.md$/i.test(path) &&
  !path.split('/').some((name) => NO_DOCUMENTATION.test(name.replace(MARKDOWN, '')));

/** A doc's text, HTML and code too, without its roadmap and its changelog. */
function documentingText({ file, blocks }: Doc): string {
  const headings = new Map(blocks.filter(({ kind }) => kind === 'heading').map((heading) => [heading.line, heading]));
  let counts = true;
  const lines = uncommented(file.text)
    .split('\n')
    .filter((text, index) => {
      const heading = headings.get(index + 1);
      if (heading) counts = ![...heading.under, heading.text].some((title) => NO_DOCUMENTATION.test(title));
      return counts && !OPEN_ITEM.test(text);
    });
  return [file.path, ...lines].join('\n');
}

function undocumented(service: Service): Detected {
  const { label, citation, folder, format } = service;
  const stack = folder === '.' || format === 'Quadlet' ? citation.path : folder;
  return {
    type: 'documentation',
    subject: label,
    importance: 30,
    citations: [citation],
    title: `No doc covers the service ${label}${isGeneric(nameKey(label)) ? ` of ${stack}` : ''}`,
    task: `Document the service ${label} of ${citation.path}: what it is for, and how to operate it.`,
    cause: {
      subject: stack,
      title: `No doc covers several services of ${stack}`,
      task: `Document the cited services of ${stack}: what each is for, and how to operate it.`,
    },
    batch: {
      subject: 'undocumented services',
      title: 'No doc covers several services',
      task: 'Add the cited services to a list of what runs, each with a line on what it is for.',
    },
  };
}

function detect({ services, docs, files, texts, presence }: Knowledge): Detected[] {
  const mains = mainServices(services.filter(({ runs, citation }) => runs === 'always' && !isSample(citation.path)));
  const ownNames = (service: Service) =>
    distinct([...namesOf(service), ...coreNames(service), ...ownersOf(service, presence.isDeclared)]);
  const byFile = Map.groupBy(services, ({ citation }) => citation.path);
  const partsOf = (main: Service) =>
    byFile.get(main.citation.path)?.flatMap((each) => (each === main ? [] : each.citation));
  const owners = Map.groupBy(
    services.flatMap((service) => namesOf(service).map((name) => ({ name, folder: service.folder }))),
    ({ name }) => name,
  );
  const shared = new Set(
    [...owners].flatMap(([name, all]) => (all.some(({ folder }) => folder !== all[0]?.folder) ? [name] : [])),
  );
  const mentionsIn = nameFinder(mains.flatMap(({ service }) => [...ownNames(service), ...stackNames(service)]));
  const mentions = [
    ...docs.filter(isDocumentation).map((doc) => [doc.file.path, documentingText(doc)] as const),
    ...[...texts].filter(([path]) => OTHER_DOC.test(path)),
  ].map(([path, text = '']) => ({
    folder: foldersAbove(path)[0],
    names: new Set(mentionsIn(text).map(({ key }) => key)),
  }));
  const naming = Map.groupBy(
    mentions.flatMap((doc) => [...doc.names].map((name) => ({ name, doc }))),
    ({ name }) => name,
  );
  const beside = Map.groupBy(mentions, ({ folder }) => folder);
  const unread = [
    ...files.unreadable.map(({ path }) => path).filter((path) => MARKDOWN.test(path)),
    ...[...files.paths].filter((path) => /(^|\/)readme(\.txt)?$/i.test(path)),
  ];
  const unknown = new Set(unread.map(posix.dirname));

  const docsBeside = ({ folder, citation }: Service) =>
    [folder, posix.dirname(citation.path)].flatMap((dir) => beside.get(dir) ?? []);
  const docsNaming = (service: Service) =>
    stackNames(service).flatMap((name) => naming.get(name)?.map(({ doc }) => doc) ?? []);
  /** A doc on some other stack's `app` does not cover this one. */
  const isNamed = (service: Service) =>
    ownNames(service).some((name) =>
      (isGeneric(name) || (shared.has(name) && isBacking(name))) && service.folder !== '.'
        ? [...docsBeside(service), ...docsNaming(service)].some(({ names }) => names.has(name))
        : naming.has(name),
    );
  function hasStackDoc(service: Service, isWhole: boolean) {
    if (service.folder === '.') return false;
    if (isWhole) return docsBeside(service).length + docsNaming(service).length > 0;
    // An app of many parts is documented by its README. A product of its own among them is not.
    const isApp = !isGeneric(nameKey(posix.basename(service.folder)));
    const key = nameKey(service.name);
    return isApp && docsBeside(service).length > 0 && (!PRODUCTS.has(key) || isSidecar(key));
  }

  return mains
    .filter(
      ({ service, isWhole }) => !unknown.has(service.folder) && !isNamed(service) && !hasStackDoc(service, isWhole),
    )
    .map(({ service, isWhole }) => ({ ...undocumented(service), formerly: isWhole ? partsOf(service) : [] }));
}

/** Stacks whose main service no doc names. */
export const coverage: Detector = { name: 'coverage', detect };
