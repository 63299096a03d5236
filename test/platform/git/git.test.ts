import { existsSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { PawlError } from '../../../domain/reasons.ts';
import { commitFile } from '../../../platform/git/commit-file.ts';
import { copyObjects, gitIn } from '../../../platform/git/git.ts';
import { ownBranch } from '../../../platform/git/own-branch.ts';
import { findRepository, patchOfRef, resolveRef } from '../../../platform/git/repository.ts';
import { folder, writeFiles } from '../../support/files.ts';
import { commit, git, repository } from '../../support/pawl.ts';

afterEach(() => vi.unstubAllEnvs());

async function expectRetry(work, message) {
  await expect(work).rejects.toThrow(message);
  await expect(work).rejects.not.toBeInstanceOf(PawlError);
}

test('only a git that has looked says no', async () => {
  const { ask } = gitIn(repository({ a: '' }));
  expect(await ask(['cat-file', '-t', 'HEAD:b'])).toBeUndefined();
  await expectRetry(ask(['-c', 'alias.die=!kill -9 $PPID', 'die']), 'git die failed');
  await expectRetry(gitIn(folder(), { GIT_DIR: folder() }).ask(['rev-parse', 'HEAD']), 'not a git repository');
  await expectRetry(gitIn(join(folder(), 'gone')).ask(['rev-parse', 'HEAD']), 'gone');
  if (existsSync('/dev/full')) await expectRetry(ask(['archive', '--output=/dev/full', 'HEAD']), 'No space left');
});

test("a branch's lock is waited for, and cleared once it is stale; also from a linked work tree", async () => {
  const repo = repository({});
  const head = git(repo, 'rev-parse', 'HEAD');
  const linked = join(folder(), 'linked');
  git(repo, 'worktree', 'add', '--detach', linked);
  const { move, readTip } = ownBranch(linked, 'pawl/x', 'No');
  const lock = '.git/refs/heads/pawl/x.lock';
  const inAnHour = Date.now() / 1000 + 3600;
  utimesSync(join(writeFiles(repo, { [lock]: '' }), lock), inAnHour, inAnHour);
  await expectRetry(move(head, undefined, 'x'), 'x.lock');
  utimesSync(join(repo, lock), 0, 0);
  await move(head, undefined, 'x');
  expect(await readTip()).toBe(head);
  // As when the git of a worker that was killed has got there first.
  await expectRetry(move(head, undefined, 'x'), 'already exists');
});

test('a branch that can never be made is refused', async () => {
  const repo = repository({});
  git(repo, 'branch', 'pawl');
  const moved = ownBranch(repo, 'pawl/x', 'No').move(git(repo, 'rev-parse', 'HEAD'), undefined, 'x');
  await expect(moved).rejects.toMatchObject({ code: 'refused', message: expect.stringContaining("'refs/heads/pawl'") });
});

test('the patch of a ref is bounded', async () => {
  const repo = repository({});
  commit(repo, { a: 'a line\n'.repeat(100) });
  const found = await findRepository(repo);
  expect((await patchOfRef(found, 'HEAD^', 100)).patch).toBeUndefined();
  expect(String((await patchOfRef(found, 'HEAD^', 10_000)).patch)).toContain('-a line');
});

test('a partial clone that lacks files is named as the cause, and nothing is fetched into it', async () => {
  const source = repository({ 'docs/a.md': 'a' });
  git(source, 'config', 'uploadpack.allowFilter', 'true');
  const clone = folder();
  git(clone, 'clone', '--filter=blob:none', '--sparse', `file://${source}`, '.');
  const unsupported = { code: 'unsupported-repository', message: expect.stringContaining('partial clone') };
  await expect(copyObjects(gitIn(clone), gitIn(repository({})), ['HEAD'])).rejects.toMatchObject(unsupported);
});

test("the user's config is found where git would find it, and changes neither messages nor objects", async () => {
  const config = '[i18n]\ncommitEncoding = ISO-8859-1\n[safe]\ndirectory = /srv/site\n';
  vi.stubEnv('GIT_CONFIG_GLOBAL', join(folder({ config }), 'config'));
  const repo = repository({});
  const parent = commit(repo, {}, 'Größe');
  git(repo, 'replace', parent, 'HEAD^');
  expect(await gitIn(repo).text(['config', '--global', 'safe.directory'])).toBe('/srv/site');
  expect(await resolveRef(await findRepository(repo), ':/^Gr')).toMatchObject({ commit: parent, summary: 'Größe' });
  const made = await commitFile(gitIn(repo), { parent, path: 'a', content: '', message: 'Größe' });
  expect(git(repo, 'log', '-1', '--format=%s', made)).toBe('Größe');
});
