import { posix } from 'node:path';
import { nameFinder, nameKey, namesOf, wordsOf } from './names.ts';
import { PRODUCTS, signsOf } from './products.ts';
import { MARKDOWN } from './read/docs.ts';
import type { Files } from './read/files.ts';
import type { History } from './read/history.ts';
import { isArchived, isTestData, isTooling } from './read/places.ts';
import { appFolder } from './readers/kubernetes/manifests.ts';
import type { Service } from './readers/reader.ts';
import { hasComputedNames, OTHER_DOC, skippedKindOf } from './readers/skipped.ts';

const COMMENT = /(^|\s)(#|\/\/ ).*/g;
const DECLARES_NOTHING = /(^|\/)themes?\/|\.(py|[cm]?js|ts|go|json|sh|bash)$|(^|[/.])env(\.|$)/;
/** Kubernetes has these, whether or not anything declares them. */
const BUILT_IN = /^(cadvisor|coredns|etcd|kubelet|kubeproxy|flannel|metricsserver|flux|fluxsystem)$/;
/** Dashboards, lock files and bundles name much that does not run. */
const NAMES_ANYTHING = /\.(json|[cm]?js)$/;
/** A line that gives an image or a chart, or opens the values of a chart's part. */
const DECLARING_LINE =
  /^[ \t-]{0,60}(?:(?:image|imageName|repository|chart) *[:=].*|[\w-]{1,60}: *\n {1,60}enabled: true)$/gim;
const NOT_CONFIGURATION = /\.(png|jpe?g|svg|gif|webp|ico|pdf|drawio|excalidraw)$/i;

/** The source of findings that something is not there. A scan that could not look everywhere does not answer for it. */
export const ABSENCE = 'absence';

interface Sources {
  files: Files;
  filePaths: string[];
  /** The text of every file that was read or skimmed. */
  texts: Map<string, string | undefined>;
  services: Service[];
  history: History;
}

/** Which of the names occur in the texts, outside comments. */
function occurring(names: string[], texts: () => string[]): (name: string) => boolean {
  const keys = new Set(names.flatMap((name) => signsOf(nameKey(name))));
  const mentionsIn = nameFinder(keys);
  const words = (text: string) => text.replace(COMMENT, '').replace(/(?<=[a-z])(?=[A-Z])/g, ' ');
  const found = new Set(
    keys.size === 0 ? [] : texts().flatMap((text) => mentionsIn(words(text)).map(({ key }) => key)),
  );
  return (name) => signsOf(nameKey(name)).some((key) => found.has(key));
}

export type Presence = ReturnType<typeof presenceIn>;

/** Tells whether a thing is in the repository at all. It errs towards yes, since a no becomes a task. */
export function presenceIn({ files, filePaths, texts, services, history }: Sources) {
  const counts = (path: string) =>
    !(
      MARKDOWN.test(path) ||
      OTHER_DOC.test(path) ||
      NOT_CONFIGURATION.test(path) ||
      isArchived(path) ||
      isTooling(path)
    );
  const broken = new Set(files.unreadable.map(({ path }) => path));
  const current = services.filter(({ project, isDeployed }) => isDeployed || !isArchived(project.path));
  const declared = new Set(
    current.flatMap((service) => [
      ...namesOf(service),
      nameKey(service.project.name),
      nameKey(posix.basename(service.folder)),
    ]),
  );
  const textsWhere = (wanted: (path: string, text: string) => boolean) =>
    [...texts].flatMap(([path, text = '']) => (counts(path) && wanted(path, text) ? [path, text] : []));
  const hasVariables = textsWhere(hasComputedNames).length > 0;
  const isSkipped = (path: string, text: string) =>
    broken.has(path) || skippedKindOf(path, text) !== undefined || (hasVariables && /vars\b|defaults\//.test(path));

  return {
    /** A file that may declare anything, and whose text is not at hand. While there is one, nothing is called gone. */
    unseen: [...broken, ...texts.keys()].find(
      (path) => counts(path) && !DECLARES_NOTHING.test(path) && texts.get(path) === undefined,
    ),
    isDeclared: (name: string) => declared.has(nameKey(name)),

    /** Whether any configuration or script has a name, in its path or its text. It answers for these names only. */
    traces: (names: string[]) =>
      occurring(names, () => [
        ...filePaths.filter(counts),
        ...textsWhere((path, text) => !NAMES_ANYTHING.test(path) || isSkipped(path, text)),
      ]),

    /** The same, of the files that may declare services and were not understood. */
    inSkipped: (names: string[]) => occurring(names, () => textsWhere(isSkipped)),

    /** The same, of all that may run a service. A dashboard's tile or an address that outlived its stack runs none. */
    mayRun: (names: string[]) =>
      occurring(names, () => [
        ...filePaths.filter((path) => counts(path) && !NAMES_ANYTHING.test(path)),
        ...current.flatMap(({ name, containerName = '', aliases = [] }) => [name, containerName, ...aliases]),
        ...textsWhere(isSkipped),
        ...textsWhere(() => true).flatMap((text) => text.match(DECLARING_LINE) ?? []),
      ]),

    /** The stacks that were deleted or put into an archive, by their keys. */
    async removed(): Promise<Map<string, string>> {
      const archived = services.map(({ project }) => project.path).filter(isArchived);
      const names = [...(await history.deletedDeclarations()), ...archived]
        .filter((path) => !isTestData(path) && !(isTooling(path) && !isArchived(path)))
        .flatMap((path) => [
          /([^/]+)\.container/.exec(path)?.[1] ??
            appFolder(path)
              .split('/')
              .findLast((name) => !/^(in|ex)ternal$/.test(name)) ??
            '',
          ...wordsOf(path).filter((word) => PRODUCTS.has(word)),
        ]);
      return new Map(
        names
          .map((name) => [nameKey(name), name] as const)
          .filter(([key]) => key && !declared.has(key) && !BUILT_IN.test(key)),
      );
    },
  };
}
