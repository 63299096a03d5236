import { existsSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { importChange } from '../../../candidates/patches.ts';
import { digest } from '../../support/counter.ts';
import { folder, writeFiles } from '../../support/files.ts';
import { commit, git, repository } from '../../support/pawl.ts';
import { worker } from './support.ts';

const configure = (repo, settings) => {
  for (const [name, value] of Object.entries(settings)) git(repo, 'config', name, value);
};

test('a file that predates its attributes is no part of a candidate until its bytes change', async () => {
  const old = { 'run.cmd': 'a\r\nb\r\n', 'mixed.txt': 'a\r\nb\n', 'id.c': '$Id: old $\n', value: '1' };
  const repo = writeFiles(repository(old, {}), { '.gitattributes': '*.cmd text eol=crlf\n*.txt text\n*.c ident\n' });
  git(repo, 'add', '.gitattributes');
  git(repo, 'commit', '--message=Attributes');
  const { draft, paths, stored } = await (await worker()).begin(repo);
  expect(await draft('touch -d 2001-01-01 *')).toBeUndefined();
  expect(await paths(await draft('touch -d 2001-01-01 *; printf 2 > value'))).toEqual(['value']);
  expect(await stored(await draft("printf 'c\\r\\n' >> run.cmd"), 'run.cmd')).toBe('a\nb\nc\n');
});

test("the user's own ignore rules, attributes and settings decide what a candidate holds", async () => {
  const { begin } = await worker({
    '.config/git/ignore': '*.swp\n*.log\n',
    '.gitconfig': '[core]\nattributesFile = ~/attributes\nautocrlf = true\n',
    attributes: '*.raw -text\n*.dat -text\n',
  });
  const repo = repository({ '.gitignore': '!wanted.log\n', 'tool.sh': 'true\n' }, {});
  writeFiles(repo, { '.git/info/exclude': 'scratch/\n', '.git/info/attributes': '*.dat text\n' });
  configure(repo, { 'core.fileMode': 'false' });
  const { draft, paths, stored, inBuild } = await begin(repo);
  const change = await draft(`mkdir scratch; chmod +x tool.sh
    for name in a.swp a.log wanted.log scratch/a a.raw a.dat; do printf 'x\\r\\n' > $name; done
    test "$(git status --short | wc -l)" = 3`);
  expect(await paths(change)).toEqual(['a.dat', 'a.raw', 'wanted.log']);
  const contents = await Promise.all((await paths(change)).map((path) => stored(change, path)));
  expect(contents).toEqual(['x\n', 'x\r\n', 'x\n']);
  expect(await inBuild('sh tool.sh; test ! -x tool.sh; wc -c < a.dat', change.commit)).toBe('2');
});

test('a work tree that is used again follows new attributes', async () => {
  const repo = repository({ page: 'a\n' }, {});
  const { begin } = await worker();
  expect(await (await begin(repo)).inBuild('wc -c < page')).toBe('2');
  commit(repo, { '.gitattributes': 'page text eol=crlf\n' });
  expect(await (await begin(repo)).inBuild('wc -c < page')).toBe('3');
});

test('nothing is committed in the clear to a path that the user encrypts, and no agent sees it decrypted', async () => {
  const repo = repository({ value: '1' }, {});
  configure(repo, { 'filter.vault.clean': 'tr a-z n-za-m', 'filter.vault.smudge': 'tr n-za-m a-z' });
  writeFiles(repo, { '.git/info/attributes': 'private/** filter=vault\n' });
  commit(repo, { 'private/key': 'sesame\n' });
  const { run, notices, draft, paths } = await (await worker()).begin(repo);
  expect(notices).toEqual([expect.stringMatching(/filter "vault" applies to 1 file, such as private\/key/)]);

  const elsewhere = await draft('grep -q frfnzr private/key && touch private/key && echo 2 > value');
  expect([elsewhere.violation, await paths(elsewhere)]).toEqual([undefined, ['value']]);
  const patch = join(folder(), 'new.patch');
  writeFileSync(patch, '--- /dev/null\n+++ b/private/new\n@@ -0,0 +1 @@\n+plain\n');
  for (const change of [
    await draft('echo plain >> private/key'),
    await draft('echo plain > private/new; echo "* -filter" > private/.gitattributes'),
    (await importChange(run, { patch })).change,
  ]) {
    expect(change.violation).toMatch(/"private\/.*" goes through the git filter "vault"/);
    expect(change.patch).toBeUndefined();
  }
});

test("a filter that only tidies does its work, and one that the user's git lacks does none", async () => {
  const attributes = '*.book filter=strip\n*.c filter=date\n*.x filter=unknown\n*.bin filter=lfs\n';
  const repo = repository({ '.gitattributes': attributes, 'a b.book': 'code\n', 'a.c': '@date@\n' }, {});
  configure(repo, {
    'filter.strip.clean': 'test -e %f && sed /output/d',
    'filter.date.clean': 'sed s/today/@date@/',
    'filter.date.smudge': 'sed s/@date@/today/',
    'filter.lfs.process': 'touch lfs-ran',
  });
  const before = digest(repo);
  const { draft, stored } = await (await worker()).begin(repo);
  const change = await draft('printf "more\\noutput\\n" >> "a b.book"; echo more >> a.c; echo output > a.x');
  expect(change.violation).toBeUndefined();
  const contents = await Promise.all(['a b.book', 'a.c', 'a.x'].map((path) => stored(change, path)));
  expect(contents).toEqual(['code\nmore\n', '@date@\nmore\n', 'output\n']);
  expect(await draft('echo output >> "a b.book"')).toBeUndefined();
  expect((await draft('echo code > new.book')).violation).toMatch(/"strip", which failed/);
  expect((await draft('echo large > new.bin')).violation).toMatch(/filter "lfs"/);
  expect(existsSync(join(repo, 'lfs-ran'))).toBe(false);
  expect(digest(repo)).toBe(before);

  renameSync(repo, `${repo}-moved`);
  expect((await draft('echo more >> "a b.book"')).violation).toMatch(/"strip", which this worker cannot run/);
});

test("git answers in a checkout as in the user's clone, but shows no file of an older commit", async () => {
  const repo = repository({ old: 'old', token: 'deleted-long-ago' }, {});
  git(repo, 'tag', '--annotate', '--message=First', 'v1.0.0');
  git(repo, 'rm', 'token');
  commit(repo, {});
  git(repo, 'tag', 'nightly');
  commit(repo, { value: '1' });
  const shallow = folder();
  git(shallow, 'clone', '--depth=2', `file://${repo}`, '.');
  const questions = ['describe --always', 'describe --tags --dirty', 'rev-list --count HEAD', 'log --format=%H -- old'];
  const { begin } = await worker();
  for (const clone of [shallow, repo]) {
    const { inBuild } = await begin(clone);
    for (const question of questions) expect(await inBuild(`git ${question}`)).toBe(git(clone, ...question.split(' ')));
  }
  const { draft, inBuild } = await begin(repo);
  const change = await draft('git describe && ! git show v1.0.0:token && echo 2 > value && git commit -qam Mine');
  expect(await inBuild('git describe', change.commit)).toBe(`v1.0.0-3-g${change.commit.slice(0, 7)}`);
});

test('a clone without the trees of its history works, and says that checkouts have none', async () => {
  const repo = repository({ value: '1' }, {});
  commit(repo, { value: '2' });
  configure(repo, { 'uploadpack.allowFilter': 'true' });
  const clone = folder();
  git(clone, 'clone', '--filter=tree:0', `file://${repo}`, '.');
  const before = digest(clone);
  const { notices, inBuild } = await (await worker()).begin(clone);
  expect(notices).toEqual([expect.stringContaining('no history and no tags')]);
  expect(await inBuild('git rev-list --count HEAD')).toBe('1');
  expect(digest(clone)).toBe(before);
});
