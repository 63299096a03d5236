import { posix } from 'node:path';
import type { Service } from '../readers/compose/service.ts';
import type { Detected, Detector, Knowledge } from '../detector.ts';
import { nameFinder, nameKey, namesOf } from '../names.ts';
import { MARKDOWN } from '../read/docs.ts';
import { foldersAbove } from '../read/files.ts';
import type { Doc } from '../read/markdown.ts';

/** Compose files here run tests or show a use. Nobody operates their services. */
const NOT_OPERATED =
  /(^|[/._-])(tests?|testing|e2e|ci|examples?|samples?|demos?|templates?|devcontainer|github|archived?|deprecated)[/._-]/i;

const folderOf = ({ citation }: Service) => posix.dirname(citation.path);
const stackNames = (service: Service) =>
  [service.project.name, posix.basename(folderOf(service))].map(nameKey).filter(Boolean);

function undocumented(service: Service): Detected {
  const { label, citation } = service;
  const stack = folderOf(service) === '.' ? citation.path : folderOf(service);
  return {
    type: 'documentation',
    subject: label,
    importance: 30,
    citations: [citation],
    title: `No doc covers the service ${label}`,
    task: `Document the service ${label} of ${citation.path}: what it is for, and how to operate it.`,
    cause: {
      subject: stack,
      title: `No doc covers several services of ${stack}`,
      task: `Document the cited services of ${stack}: what each is for, and how to operate it.`,
    },
  };
}

function detect({ services, docs, files }: Knowledge): Detected[] {
  const stacks = Map.groupBy(services, ({ citation }) => citation.path);
  const owners = Map.groupBy(
    services.flatMap((service) => namesOf(service).map((name) => ({ name, service }))),
    ({ name }) => name,
  );
  const shared = new Set(
    [...owners]
      .filter(([, all]) => new Set(all.map(({ service }) => folderOf(service))).size > 1)
      .map(([name]) => name),
  );
  const mentionsIn = nameFinder([...owners.keys(), ...services.flatMap(stackNames)]);
  const mentioned = (doc: Doc) =>
    new Set(
      [doc.file.path, doc.frontMatter ?? '', ...doc.blocks.map(({ text }) => text)].flatMap((text) =>
        mentionsIn(text).map(({ key }) => key),
      ),
    );
  const mentions = docs.map((doc) => ({ folders: foldersAbove(doc.file.path), names: mentioned(doc) }));
  const naming = Map.groupBy(
    mentions.flatMap((doc) => [...doc.names].map((name) => ({ name, doc }))),
    ({ name }) => name,
  );
  const beside = Map.groupBy(mentions, ({ folders }) => folders[0]);
  const unreadable = new Set(
    files.unreadable.filter(({ path }) => MARKDOWN.test(path)).map(({ path }) => posix.dirname(path)),
  );
  const otherDocs = new Set(
    [...files.paths]
      .filter((path) => /(^|\/)readme(\.(rst|txt|adoc|org))?$/i.test(path))
      .map((path) => posix.dirname(path)),
  );

  /** The docs in a stack's folder, and those that name the stack. */
  const docsOn = (service: Service) => [
    ...(beside.get(folderOf(service)) ?? []),
    ...stackNames(service).flatMap((name) => naming.get(name)?.map(({ doc }) => doc) ?? []),
  ];
  /** A doc on some other stack's `postgres` does not cover this one. */
  const isNamed = (service: Service) =>
    namesOf(service).some((name) =>
      shared.has(name) && folderOf(service) !== '.'
        ? docsOn(service).some(({ names }) => names.has(name))
        : naming.has(name),
    );

  return [...stacks].flatMap(([path, stack]) => {
    const dir = posix.dirname(path);
    const unknown = unreadable.has(dir) || otherDocs.has(dir);
    const missed =
      unknown || NOT_OPERATED.test(path)
        ? []
        : stack.filter((service) => service.runs === 'always' && !isNamed(service));
    if (missed.length === 0) return [];
    if (stack.length === 1)
      return missed.filter((service) => dir === '.' || docsOn(service).length === 0).map(undocumented);
    // The database or the worker of a documented stack in a folder of its own is a part of it, and needs no page.
    const documented = dir !== '.' && beside.has(dir);
    const needed = new Set(stack.flatMap(({ name, dependsOn }) => (dependsOn.length > 0 ? [name, ...dependsOn] : [])));
    const isPart = (service: Service) =>
      needed.has(service.name) ||
      namesOf(service).some((name) => stackNames(service).some((whole) => name.startsWith(whole)));
    return missed.filter((service) => !(documented && isPart(service))).map(undocumented);
  });
}

/** Services that no doc names. */
export const coverage: Detector = { name: 'coverage', detect };
