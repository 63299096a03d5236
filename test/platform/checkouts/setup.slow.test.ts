import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isAffected } from '../../../platform/checkouts/inputs.ts';
import { folder, writeFiles } from '../../support/files.ts';
import { commit, git, repository } from '../../support/pawl.ts';
import { counted, worker } from './support.ts';

const SOURCES = { '.gitignore': 'out\n', 'parts/a': 'a\n', 'parts/b': 'b\n', 'app/main': 'main\n', 'app/empty': '' };

test.each([
  ['a file that it reads', 'cat parts/*', 'echo A > parts/a', 'A\nb'],
  ['a new file in a folder that it lists', 'cat par*/*', 'echo c > parts/c', 'a\nb\nc'],
  ['a file that has gone from there', 'ls par*', 'rm parts/a', 'b'],
  ['a file that it only asks for', 'test -e app/fast && echo on || echo off', 'touch app/fast', 'on'],
  ['a file that a tool asks for', 'make -s 2>&- || echo none', 'printf "all:;@echo made" > Makefile', 'made'],
  ['the size of a file', 'stat -c %s app/main', 'echo > app/main', '1'],
  ['the mode of a file', 'find a* -type f -perm -u+x', 'chmod +x app/main', 'app/main'],
  ['a file that it links', 'ln p*/[a] link; mv link out; exit', 'echo A > parts/a', 'A'],
  ['a file that it takes from git', 'git show HEAD:app/ma""in | rev', 'echo abc > app/main', 'cba'],
])('a candidate is installed anew if setup depends on %s', async (_, setup, edit, expected) => {
  const { draft, inBuild } = await (await worker()).begin(repository(SOURCES, { setup: `{ ${setup}; } > out` }));
  const before = await inBuild('cat out');
  expect(before).not.toBe(expected);
  expect(await inBuild('cat out', (await draft(edit)).commit)).toBe(expected);
  expect(await inBuild('cat out')).toBe(before);
});

test('npm ci runs again for what its prepare script compiles, and for no other commit or candidate', async () => {
  const { config, installs } = counted('npm ci --offline');
  const scripts = { prepare: 'git config core.hooksPath .hooks && node compile.js', test: 'node app/main' };
  const files = {
    ...SOURCES,
    'compile.js': "fs = require('fs'); fs.writeFileSync('out', fs.readFileSync('parts/a'))",
    'package.json': JSON.stringify({ name: 'p', scripts }),
    'package-lock.json': JSON.stringify({ name: 'p', lockfileVersion: 3, packages: { '': { name: 'p' } } }),
  };
  const repo = writeFiles(repository(files), { 'pawl.yaml': JSON.stringify(config) });
  const { begin } = await worker();
  expect(await (await begin(repo)).inBuild('cat out')).toBe('a');

  commit(repo, { 'README.md': 'New', 'docs/guide.md': 'New', 'app/main': 'edited' });
  await (await begin(repo)).inBuild('test -e pawl.yaml');
  commit(repo, { 'pawl.yaml': JSON.stringify({ ...config, parallel: 3 }) });
  const { draft, inBuild } = await begin(repo);
  const unrelated = await draft('echo B > parts/b; echo new > app/helper.js; rm app/empty');
  expect(await inBuild('cat out', unrelated.commit)).toBe('a');
  expect(installs()).toBe(1);

  const compiled = await draft('echo A > parts/a');
  const later = await draft('echo later > app/main', compiled.commit);
  expect(await inBuild('cat out', later.commit)).toBe('A');
  expect(installs()).toBe(2);
});

test('a folder of `copy`, a tag and a script outside the repository are inputs of setup too', async () => {
  const script = join(folder({ 'setup.sh': '#!/bin/sh\necho one' }), 'setup.sh');
  const setup = `${script} > out; cat vendor/* >> out; git describe --tags >> out`;
  const repo = repository({ '.gitignore': 'out\nvendor\n' }, { setup, copy: ['vendor'] });
  const { begin } = await worker();
  const output = async () => (await (await begin(repo)).inBuild('cat out')).split('\n');
  git(writeFiles(repo, { 'vendor/lib': 'old\n' }), 'tag', 'v1');
  expect(await output()).toEqual(['one', 'old', 'v1']);
  writeFiles(repo, { 'vendor/lib': 'new\n' });
  expect(await output()).toEqual(['one', 'new', 'v1']);
  git(repo, 'tag', '--annotate', '--message=Two', 'v2');
  expect(await output()).toEqual(['one', 'new', 'v2']);
  writeFiles('/', { [script]: '#!/bin/sh\necho two' });
  expect(await output()).toEqual(['two', 'new', 'v2']);
});

test('what setup does to committed files reaches each build, and no candidate', async () => {
  const setup = 'echo generated > parts/a; rm parts/b; mkdir out; ln -s "$PWD/app" out/app';
  const { run, draft, inBuild, paths } = await (await worker()).begin(repository(SOURCES, { setup }));
  await using _elsewhere = await run.build(run.start);
  const change = await draft('echo edited > app/main');
  expect(await paths(change)).toEqual(['app/main']);
  expect(await inBuild('cat parts/* out/app/main', change.commit)).toBe('generated\nedited');
});

test('a candidate that breaks setup fails, and can be repaired; few of their installs are kept', async () => {
  const { home, begin } = await worker();
  const { run, draft, inBuild } = await begin(repository(SOURCES, { setup: 'grep -v broken parts/a > out' }));
  const broken = await draft('echo broken > parts/a');
  await expect(run.build(broken.commit)).rejects.toMatchObject({ code: 'check-failed' });
  for (const text of ['1', '2', '3', '4', '5'])
    expect(
      await inBuild(
        'cat out',
        (await draft(`echo ${text} > parts/a`, text === '1' ? broken.commit : run.start)).commit,
      ),
    ).toBe(text);
  const kept = readdirSync(join(home, 'dependencies')).filter((name) => /-(start|candidate)-/.test(name));
  const outputs = kept.map((name) => readFileSync(join(home, 'dependencies', name, 'files', 'out'), 'utf8').trim());
  expect(outputs.sort()).toEqual(['3', '4', '5', 'a']);
});

test('where the file system hides reads, whatever setup may have read counts', () => {
  const words = { scripts: [], manifests: ['lib.js'] };
  const seen = { usesGit: false, files: [], empty: [], listed: [], visited: ['.'], words };
  const file = { mode: '100644', id: '' };
  const affecting = (visibility) =>
    ['src/lib.js', 'src/other.js', 'pawl.yaml'].filter((path) =>
      isAffected({ ...seen, visibility }, [], [{ path, before: file, after: file }]),
    );
  expect(affecting('all')).toEqual([]);
  expect(affecting('all-but-clones')).toEqual(['src/lib.js']);
  expect(affecting('none')).toEqual(['src/lib.js', 'src/other.js']);
});
