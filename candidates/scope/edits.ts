import { posix } from 'node:path';
import type { ChangedFile } from '../../domain/scope.ts';
import { IS_A_TEST, openedMatcher, scopeObjection } from '../../platform/protected.ts';
import type { RunCommits, RunConfig } from '../../platform/runs/run.ts';
import { changesTestSettings, holdsTestSettings } from './settings.ts';

const A_TEST =
  /\b(?:test|it|describe|suite)(?:\.\w+)*\s*[(`]|\bdef test|\bfunc (?:Test|Fuzz|Example)|#\[(?:\w+::)?test\b|\bassert|\bexpect\(|\bt\.\w+\(/;
/** These switch off tests that are there, also from a line of their own. */
const SWITCHES_OFF = /\.only\b|\bonly: true|\bf(?:it|describe)\(|\bpytestmark\b|\bprocess\.exit\(|\bfunc TestMain\b/;

/** Whether every line is still there, in order, and the new ones hold a test. */
export function onlyAddsTests(before: string, after: string): boolean {
  const kept = before.trimEnd().split(/\r?\n/);
  const added: string[] = [];
  let next = 0;
  for (const line of after.split(/\r?\n/)) {
    if (line === kept[next]) next++;
    else added.push(line);
  }
  return (
    next === kept.length && added.some((line) => A_TEST.test(line)) && !added.some((line) => SWITCHES_OFF.test(line))
  );
}

/**
 * Tells why a file of a change may not change as it does. Its path decides, with two exceptions: tests may be added,
 * and a file that holds test settings among others may change elsewhere.
 */
export async function changeObjection(run: RunConfig & RunCommits, base: string, tree: string, files: ChangedFile[]) {
  const [byPath, isOpened] = [scopeObjection(run.config), openedMatcher(run.config)];
  const read = async (of: string, path: string) =>
    (await run.mirror.git.file(of, posix.join(run.repository.subdir, path)))?.toString();

  async function objectTo({ path, kind }: ChangedFile): Promise<string | undefined> {
    const objection = byPath(path);
    if (objection === IS_A_TEST && kind === 'file') {
      const before = await read(base, path);
      if (before === undefined || onlyAddsTests(before, (await read(tree, path)) ?? '')) return undefined;
      return `${IS_A_TEST}, to which only tests may be added`;
    }
    if (objection || isOpened(path) || !holdsTestSettings(path)) return objection;
    const [before = '', after = ''] = [await read(base, path), await read(tree, path)];
    const changes = kind === 'symlink' || (await changesTestSettings(path, before, after));
    return changes ? 'is protected in its test settings' : undefined;
  }

  const objections = new Map<string, string | undefined>();
  for (const file of files) objections.set(file.path, await objectTo(file));
  return (path: string) => objections.get(path);
}
