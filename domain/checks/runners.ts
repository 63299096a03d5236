import { sum } from '../lists.ts';

/** What the test runners in one command's output say. All is empty if none is recognised. */
export interface TestResults {
  /** The name of each test that passed, as often as it did. Where a runner names only files, those. */
  passed: string[];
  /** How many passed by the runners' own totals, which some give without names. */
  total: number;
  failed: string[];
  /** The files that passed as tests, by their paths from the runner's folder. */
  files: string[];
}

export const NO_TESTS: TestResults = { passed: [], total: 0, failed: [], files: [] };

/** No runner's line is longer, and this bounds the time that a pattern can take. */
const LONGEST_LINE = 1000;
const MOST_NAMES = 500_000;

/** What Turborepo, `pnpm -r` and concurrently put before each line. */
const LABEL = /^(?:[^\s:]+[: ]test[\w:-]*:|\[[\w:-]+\]) /;

/** Each pattern's groups are `name`, or `count` less `skipped`, or both. `file` is the test's file. */
const PASSED = [
  /^\s*ok \d+(?: -)?(?!.* # (?:skip|todo)) (?<name>.*?)(?: # time=.*| \{)?$/i, // TAP
  /^\s*✔ (?<name>.*) \(\d+(?:\.\d+)?ms\)$/, // node:test
  /^ ✓ (?<name>(?:.*? )?(?<file>\S+)) +\((?<count>\d+) tests?(?: \| (?<skipped>\d+) skipped)?(?: \| (?<todo>\d+) todo)?\)/, // Vitest
  /^ ✓ (?<name>(?:.*? )??(?<file>\S+) > .+?)(?: +\d+ms)?(?: \(retry x\d+\))?$/, // Vitest, verbose
  /^ ?PASS +(?<name>(?:.*? )??(?:\.\/)?(?<file>\S+\.[cm]?[jt]sx?))(?: \(.*\))?$/, // Jest
  /^PASSED (?<name>(?<file>[^\s:]+)::test[^.]*(?:\[.*)?)$/i, // pytest
  /^PASSED (?<name>\S+::.+)$/, // pytest: also a doctest, whose file is the code under test
  /^(?<name>\w+ \([\w.]+\)) \.\.\. ok$/, // unittest
  /^\s*--- PASS: (?<name>\S+)/, // go test
  /^\{.*"Action":"pass".*"Test":"(?<name>[^"]+)"/, // go test -json
  /^test (?<name>.+) \.\.\. ok$/, // cargo test
];

/** Mocha's and AVA's. Many programs print ticks, and Jest and Vitest do for some tests only, so it needs their total. */
const TICK = /^ {2,}[✔✓] (?<name>.+?)(?: \([\dms. ]+\))?$/;
const TOTAL_OF_TICKS = /^ {2}(?<count>\d+) (?:passing \(|tests? passed$)/;

const TOTALS = [
  TOTAL_OF_TICKS,
  /^[#ℹ] pass +(?<count>\d+)$/, // node:test, tape
  /^\s*Tests:? .*?\b(?<count>\d+) passed/, // Vitest, Jest
  /^(?:=+ )?(?:\d+ \w+, )*(?<count>\d+) passed\b.* in [\d.]+ ?s/, // pytest
  /^ {2}(?<count>\d+) passed \(/, // Playwright
  /^ {2}Passed: +(?<count>\d+)$/, // uvu
  /^(?<count>\d+) specs?, 0 failures(?:, (?<skipped>\d+) pending)?/, // Jasmine
  /^Ran (?<count>\d+) tests? in /, // unittest, less one of the next two
  /^FAILED \((?:failures|errors)=(?<skipped>\d+)/,
  /^OK \(.*?skipped=(?<skipped>\d+)/,
  /^test result: \w+\. (?<count>\d+) passed/, // cargo test
];

const FAILED = [
  /^\s*not ok \d+(?: -)?(?!.* # todo) (?<name>.*?)(?: # time=.*)?$/i, // TAP
  /^\s*[✖✕×✗✘] (?!failing tests:|\d+ problems?|.* # TODO)(?<name>.+?)(?: \(?[\d.]+ ?ms\)?)?$/, // node:test, Vitest, Jest, AVA
  /^\s*(?:FAIL:?(?! Required test coverage)|--- FAIL:|FAILED(?= \S+::)|ERROR(?= \S+\.py)|ERROR:(?= \w+ \())\s+(?<name>.+?)(?: - .*| \([\d.]+ ?m?s\)|\t.*)?$/,
  /^ {2}● (?!Console$)(?<name>.+)$/, // Jest
  /^ {2,}\d+\) (?<name>.+?):?$/, // Mocha
  /^test (?<name>.+) \.\.\. FAILED$/, // cargo test
];

function read(line: string, patterns: RegExp[]) {
  if (line.length > LONGEST_LINE) return undefined;
  const own = line.replace(LABEL, '').trimEnd();
  for (const pattern of patterns) {
    const groups = pattern.exec(own)?.groups;
    if (!groups) continue;
    const { name = '', file, count = name ? 1 : 0, skipped = 0, todo = 0 } = groups;
    return { name, file, count: Number(count) - Number(skipped) - Number(todo) };
  }
  return undefined;
}

const OF_SUCCESS = [...PASSED, TICK, ...TOTALS];

export const tellsOfSuccess = (line: string) => read(line, OF_SUCCESS) !== undefined;
export const namesFailedTest = (line: string) => read(line, FAILED) !== undefined;

/** `mask` is for the names, which are stored and shown. */
export function readTestResults(lines: string[], mask: (name: string) => string): TestResults {
  const all = (patterns: RegExp[]) =>
    lines.flatMap((line) => read(line, patterns) ?? []).map((found) => ({ ...found, name: mask(found.name) }));
  const named = all(all([TOTAL_OF_TICKS]).length > 0 ? [...PASSED, TICK] : PASSED);
  const passed: string[] = [];
  for (const { name, count } of named)
    for (let left = count; left > 0 && passed.length < MOST_NAMES; left--) passed.push(name);
  return {
    passed,
    total: sum(all(TOTALS).map(({ count }) => count)),
    failed: [...new Set(all(FAILED).map(({ name }) => name))],
    files: [...new Set(named.flatMap(({ file }) => file ?? []))],
  };
}

/** Makes pytest and `go test` name each test, as the other runners do unasked. */
export const NAMING_OPTIONS = { PYTEST_ADDOPTS: '-rfEp', GOFLAGS: '-test.v' };
