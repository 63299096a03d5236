import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { mirrorPlaces, openMirror } from '../../../platform/git/mirror.ts';
import { findRepository } from '../../../platform/git/repository.ts';
import { repositoryKey } from '../../../platform/runs/context.ts';
import { folderStore } from '../../../platform/store/folder.ts';
import { putJson } from '../../../platform/store/store.ts';
import { collectGarbage } from '../../../records/gc.ts';
import { folder, writeFiles } from '../../support/files.ts';
import { commit, git, repository } from '../../support/pawl.ts';

/** A repository of two commits, stored as a start and a candidate, and a way to get machines that share its store. */
async function stored() {
  const store = folderStore(folder());
  const repo = repository({ file: 'first' });
  const source = await findRepository(repo);
  const start = source.head;
  async function machine(home = folder()) {
    const place = mirrorPlaces(home, repositoryKey(repo));
    return { home, ...place, ...(await openMirror({ ...place, store, scratch: folder() }, start)) };
  }
  const first = await machine();
  await first.importHead(source);
  const next = commit(repo, { file: 'second' });
  git(repo, 'push', '--quiet', first.dir, `${next}:refs/commits/${next}`);
  await first.share(next, start);
  return { store, source, start, next, first, machine };
}

test('a mirror that a killed git left half made is made again, once', async () => {
  const { source, next, machine } = await stored();
  const home = folder({ [`mirrors/${repositoryKey(source.root)}.git.new/config.lock`]: '' });
  const mirrors = await Promise.all([machine(home), machine(home)]);
  await Promise.all(mirrors.map((mirror) => mirror.ensure(next)));
  expect(await mirrors[0].git.text(['show', `${next}:file`])).toBe('second');
});

test('a commit is stored again if the one below it has gone from the store', async () => {
  const { store, source, start, next, first, machine } = await stored();
  await store.remove(`${first.prefix}/${start}.bundle`);
  await first.importHead({ ...source, head: next });
  const other = await machine();
  await other.ensure(next);
  expect(await other.git.text(['show', `${next}:file`])).toBe('second');
});

test("gc prunes a mirror of what another machine's gc removed, whatever locks a killed git left", async () => {
  const { store, source, start, next, first } = await stored();
  writeFiles(first.dir, { 'refs/heads/pawl/gone.lock': '', 'shallow.lock': '' });
  await first.point('refs/heads/pawl/gone', next);
  await first.point('refs/heads/pawl/kept', start);
  await store.remove(`${first.prefix}/${next}.bundle`);
  const status = { formatVersion: 1, id: 'kept', phase: 'waiting', startCommit: start };
  await putJson(store, 'runs/kept/context.json', { id: 'kept', repository: source });
  await putJson(store, 'runs/kept/journal/0.json', { status, findings: {}, candidates: [], events: [] });
  await collectGarbage({ home: first.home, store, before: 0, dryRun: false });
  const refs = await first.git.text(['for-each-ref', '--format=%(refname)']);
  expect(refs.split('\n')).toEqual([`refs/commits/${start}`, 'refs/heads/pawl/kept']);
  expect(readdirSync(first.dir)).not.toContain('shallow.lock');
});
