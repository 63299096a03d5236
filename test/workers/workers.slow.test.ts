import { existsSync, globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { openStore } from '../../platform/store/index.ts';
import { loseAWorker, sixCandidates, startCluster, VERDICTS } from '../support/cluster.ts';
import { counter, messages, set, verdicts } from '../support/counter.ts';
import { folder, writeFiles } from '../support/files.ts';
import { git, pawlAt } from '../support/pawl.ts';

let cluster;
beforeAll(async () => {
  cluster = await startCluster();
});
afterAll(() => cluster?.[Symbol.asyncDispose]());

describe('an agent worker and a measuring worker that cannot see the repository', () => {
  const SECRET = 'swordfish-4f9a2c';
  const config = {
    copy: ['.env', 'vendor'],
    setup: 'test ! -e .env && mkdir installed && cp vendor/lib installed',
    build: 'grep -q swordfish .env && test -e installed/lib -a ! -e vendor/.git',
    checks: ['cat .env; test ! -e src/bad'],
    agents: {
      scripted: { kind: 'command', run: './agent.sh' },
      reader: { kind: 'command', run: `test -e src/value && ! env | grep AWS_ && echo '{"findings":[]}'` },
    },
    roles: { builder: ['scripted'], analyst: ['reader'] },
  };
  const stack = new AsyncDisposableStack();
  let repo, user, workers;

  beforeAll(async () => {
    repo = sixCandidates(false, config, { '.gitignore': '.env\nvendor\ninstalled\n' });
    writeFiles(repo, { '.env': `TOKEN=${SECRET}\n`, 'vendor/lib': 'real', 'vendor/.git': 'gitdir: elsewhere' });
    user = pawlAt(cluster.env);
    const roles = [['pawl'], ['pawl-agent', repo], ['pawl-measure', repo]];
    workers = await Promise.all(
      roles.map(async ([queue, blindTo]) => stack.use(await cluster.worker(['--queues', queue], blindTo))),
    );
  });
  afterAll(() => stack.disposeAsync());

  test('give an analyst its checkout, without the keys of the store', async () => {
    const record = await user.json(['scan', '--repo', repo]);
    expect(record.spend.reader.calls).toBe(1);
    expect(messages(record, 'dropped')).toEqual([]);
  });

  test('draft on one and measure on the other, with the files of `copy`', async () => {
    const record = await user.json(['evolve', '--repo', repo, '--iterations', '6', '--id', 'split']);
    expect(verdicts(record)).toEqual(VERDICTS);
    expect(record.candidates[4].reason.message).toContain('***');
    expect(JSON.stringify(record)).not.toContain(SECRET);
    expect(await (await openStore('/', cluster.env)).list('copied')).toEqual([]);
    expect(globSync(`mirrors/*/refs/commits/${record.bestCommit}`, { cwd: workers[2].home })).toHaveLength(1);
    for (const { home } of [user, ...workers]) expect(existsSync(join(home, 'store'))).toBe(false);
  });

  test('leave a report that any machine can get', async () => {
    const reader = pawlAt(cluster.env);
    expect((await reader.run(['status', 'split'])).stdout).toContain('pawl report split --html');
    expect((await reader.run(['report', 'split', '--html'])).stdout).toMatch(/^<!doctype html>.*split/is);
    await using up = await reader.up();
    const [inbox] = /http:\S+\/\w{48}\//.exec(up.output());
    const { candidates } = await reader.json(['status', 'split']);
    expect(await (await fetch(`${inbox}runs/split/`)).text()).toContain(candidates[0].change.patch);
    expect(await (await fetch(`${inbox}files/${candidates[0].change.patch}`)).text()).toContain('+90');
    await (await openStore('/', cluster.env)).put('copied/other/contents.json', SECRET);
    for (const way of ['copied', 'runs%2F..%2Fcopied', 'runs/..%5Ccopied'])
      expect(await (await fetch(`${inbox}files/${way}/other/contents.json`)).text()).not.toContain(SECRET);
  });

  test('start again on a commit that `gc` took from the store while their mirrors kept it', async () => {
    await user.json(['reject', 'split']);
    expect((await pawlAt(cluster.env).json(['gc', '--older-than', '1ms'])).commits).toContain(
      git(repo, 'rev-parse', 'HEAD'),
    );
    await workers[2][Symbol.asyncDispose]();
    stack.use(await cluster.worker(['--queues', 'pawl-measure'], repo));
    expect(verdicts(await user.json(['evolve', '--repo', repo, '--iterations', '1']))).toEqual(['kept improved']);
  });

  test('copy nothing through a link that `setup` left', async () => {
    const outside = folder({ '.env': 'mine' });
    const linked = counter([], { copy: ['config/.env'], setup: `ln -s ${outside} config` });
    const record = await user.json(['baseline', '--repo', writeFiles(linked, { 'config/.env': SECRET })], 1);
    expect(record.failure.message).toContain('config/.env leads out of the checkout');
    expect(readFileSync(join(outside, '.env'), 'utf8')).toBe('mine');
  });

  test('give no agent the keys of the store, even if the config asks', async () => {
    const agents = { scripted: { kind: 'command', run: './agent.sh', env: ['AWS_SECRET_ACCESS_KEY'] } };
    const record = await user.json(['evolve', '--repo', counter([set(50)], { agents })], 2);
    expect(record.failure.message).toMatch(/AWS_SECRET_ACCESS_KEY, which is a key of pawl's store/);
  });
});

test('three workers finish a run although one is removed for good halfway', async () => {
  const { repo, record } = await loseAWorker(cluster, 'night');
  expect(verdicts(record)).toEqual(VERDICTS);
  expect(messages(record, 'retry').join()).toContain('draftChange');
  expect(git(repo, 'rev-parse', 'pawl/night')).toBe(record.bestCommit);
  expect(git(repo, 'rev-list', '--count', 'main..pawl/night')).toBe('4');
  expect(git(repo, 'diff', '--name-only', 'main', 'pawl/night')).toBe('src/third\nsrc/value');
  expect(git(repo, 'show', 'pawl/night:src/value')).toBe('60');
});
