// What a file's place in the repository says of it.

const folders = (names: string) => new RegExp(`(^|/)(${names})/`, 'i');

/** `speed-test/` is a service, and `clusters/test/` a place that runs. */
const TEST_DATA = folders(
  [
    '(?<!(clusters|hosts|overlays|environments|envs)/)[._]*(tests?|testing)_*',
    '[\\w.-]+[-_.]tests',
    '(integration|unit|e2e|smoke|acceptance|functional|system)[-_]?test',
    'tests?[-_]?(data|fixtures?|cases?|files|resources|repos?|projects?|suites?|support|utils?|helpers?|assets|samples?)',
    'spec/(data|support|files|dummy)|src/it',
    'e2e|molecule|__mocks__|__snapshots__',
  ].join('|'),
);
const ARCHIVE = folders(
  '[\\d._-]*(archived?|archives|attic|deprecated|retired|disabled|decommissioned|unused|inactive|graveyard|old|legacy)([-_](apps|stacks|services|docs))?',
);
const SAMPLE =
  /(^|[/._-])(tests?|testing|e2e|ci|examples?|samples?|demos?|devcontainer|github|archived?|deprecated)[/._-]|(^|\/)(?<!roles\/[^/]+\/)[._]*templates?[/._-]|[._-]template[/.]ya?ml/i;
/** The settings of editors, agents and forges. */
const TOOLING = /(^|\/)\.(?!config\/|github\/(readme|contributing)\.md$)[^/]+\//i;

/** Guides that are kept up, and name other versions than the one that runs. */
const OF_OTHER_VERSIONS = /upgrad|requirement|prerequisite|compatib/i;
const OF_OTHER_TIMES =
  /change-?log|\bchanges\b|release|history|\bnews\b|migrat|roadmap|\btodo|\bplan(s|ned|ning)?\b|proposal|alternativ|example|template|\bspecs?\b|archive|legacy|deprecat|post-?mortem|incident|\bblog|\bposts\b|\b20\d\d-\d\d/i;
/** Docs and sections that tell of the past, the future, or what could be. */
export const NOT_THE_PRESENT = new RegExp(`${OF_OTHER_TIMES.source}|${OF_OTHER_VERSIONS.source}`, 'i');
/** Notes of one occasion, which nobody keeps up to date. */
const OF_ONE_OCCASION =
  /\b(rfcs?|research|journals?|reports?|audits?|sessions?|meetings?|minutes|handoffs?|hand-?over|ideas|backlog|wish-?list|drafts?|investigations?|retros?|analysis|evaluation|comparison|summary|prds?|openspec|superpowers|worklogs?)\b/i;

export const isTestData = (path: string) => TEST_DATA.test(path);
export const isArchived = (path: string) => ARCHIVE.test(path);
/** It runs tests or shows a use. Nobody operates it. */
export const isSample = (path: string) => SAMPLE.test(path);
export const isTooling = (path: string) => TOOLING.test(path);

/** Whether somebody keeps a doc up, for a person who reads it. */
export function isMaintained(path: string): boolean {
  const words = path.replaceAll('_', '-');
  return !(OF_OTHER_TIMES.test(words) || OF_ONE_OCCASION.test(words) || isArchived(path) || isTooling(path));
}

/** Whether what a doc says of a service is meant to be true today. */
export const isKeptCurrent = (path: string) => isMaintained(path) && !OF_OTHER_VERSIONS.test(path);
