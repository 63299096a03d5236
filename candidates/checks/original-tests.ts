import { listChanges, setEntries } from '../../platform/git/changes.ts';
import { inProject } from '../../platform/git/repository.ts';
import { IS_A_TEST, openedMatcher, scopeObjection } from '../../platform/protected.ts';
import type { RunCommits, RunConfig } from '../../platform/runs/run.ts';

/**
 * A commit like this one, but with the tests of the start, or undefined if it has those. A test that a candidate adds
 * can disarm the others, or make up for one that is gone. `ranAsTests` are the files that the runners named.
 */
export async function withOriginalTests(
  run: RunConfig & RunCommits,
  commit: string,
  ranAsTests: string[],
): Promise<string | undefined> {
  const { mirror, config, start, repository } = run;
  const [objection, isOpened] = [scopeObjection(config), openedMatcher(config)];
  async function isTest(path: string): Promise<boolean> {
    if (objection(path) === IS_A_TEST) return true;
    if (isOpened(path) || !ranAsTests.some((file) => `/${path}`.endsWith(`/${file}`))) return false;
    // Vitest also runs tests that stand in the code which they test.
    return !(await run.readFile(start, path))?.includes('import.meta.vitest');
  }

  await mirror.ensure(start, commit);
  const originals: Parameters<typeof setEntries>[1] = [];
  for (const { path, before } of await listChanges(mirror.git, ['diff-tree', start, commit], 'latin1'))
    if (await isTest(inProject(repository.subdir, Buffer.from(path, 'latin1').toString())))
      originals.push({ ...before, path });
  if (originals.length === 0) return undefined;

  await using index = mirror.scratchFile();
  const git = mirror.git.with({ GIT_INDEX_FILE: index.path });
  await git.text(['read-tree', commit]);
  await setEntries(git, originals);
  const tree = await git.text(['write-tree']);
  const restored = await git.text(['commit-tree', tree, '-p', commit], { input: 'Restore the tests\n' });
  await mirror.share(restored, commit);
  return restored;
}
