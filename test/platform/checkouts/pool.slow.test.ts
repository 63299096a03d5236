import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folder, writeFiles } from '../../support/files.ts';
import { git, repository } from '../../support/pawl.ts';
import { shell, worker } from './support.ts';

const checkoutsIn = (home) => globSync('work/*/*/tree', { cwd: home }).length;

test('a loop of two lanes holds three checkouts, and builds each commit once', async () => {
  const log = folder();
  const config = { build: `cat value >> ${log}/builds`, confinement: { write: [log] } };
  const { home, begin } = await worker();
  const { run, draft, inBuild } = await begin(repository({ value: '0\n' }, config));
  async function candidate(number, base) {
    const { commit } = await draft(`echo ${number} > value`, base);
    await inBuild('true', commit);
    return commit;
  }
  async function measure(best, commit) {
    await using _before = await run.build(best);
    await using _after = await run.build(commit);
  }
  await inBuild('true');
  const waiting = await Promise.all([1, 2].map((number) => candidate(number, run.start)));
  for (const number of [3, 4, 5]) {
    await measure(run.start, waiting.shift());
    waiting.push(await candidate(number, run.start));
  }
  expect(checkoutsIn(home)).toBe(3);
  expect(readFileSync(join(log, 'builds'), 'utf8').trim().split('\n').sort().join('')).toBe('012345');
});

test('agents share one checkout of the start', async () => {
  const { home, begin } = await worker();
  const { run } = await begin(repository({ 'agent.sh': 'true' }, {}));
  const [first, second] = await Promise.all([run.startCheckout(), run.startCheckout()]);
  expect(checkoutsIn(home)).toBe(1);
  await first[Symbol.asyncDispose]();
  await using _held = second;
  await using draft = await run.checkout(run.start);
  expect(draft.root).not.toBe(second.root);
});

test('nothing passes between a build and a draft that use one work tree in turn', async () => {
  const config = { copy: ['.env', 'module'], setup: 'mkdir -p packages/a', build: 'true' };
  const repo = repository({ '.gitignore': '.env\npackages\n', 'src/value': '1' }, config);
  git(repo, 'submodule', 'add', repository({ lib: 'swordfish' }), 'module');
  git(writeFiles(repo, { '.env': 'KEY=swordfish' }), 'commit', '--message=Module');
  const { home, begin } = await worker();
  const { run, draft, inBuild } = await begin(repo);
  const litter = 'mkdir src/.git; mkfifo src/pipe; for to in src/.git/x packages/a/x .git/x; do echo $word > $to; done';
  const isClean = '! grep -r swordfish . && test ! -e src/.git -a ! -e src/pipe';
  await inBuild(`word=swordfish; ${litter}; cp .env src/value`);

  const { commit } = await (await begin(repo)).draft(`${isClean} && echo 2 > src/value && word=smuggled && ${litter}`);
  await using build = await run.build(commit);
  expect(await shell(run, build, '! grep -r smuggled . && ls -A src')).toBe('value');
  expect(checkoutsIn(home)).toBe(1);
  expect(await draft(isClean)).toBeUndefined();
});
