import { utimesSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { repositoryKey } from '../../platform/runs/context.ts';
import { announceSweep, outlastSweeps } from '../../platform/runs/sweeps.ts';
import { folderStore } from '../../platform/store/folder.ts';
import { putJson } from '../../platform/store/store.ts';
import { collectGarbage } from '../../records/gc.ts';
import { folder } from '../support/files.ts';

const bundle = (root, commit) => `repositories/${repositoryKey(root)}/commits/${commit}.bundle`;

/** A store that holds these runs, all from long ago, and these bundles. */
async function seed(runs, bundles, parents = {}) {
  const home = folder({ 'dependencies/abc/paths.json': '[]', [`mirrors/${repositoryKey('/a')}.forge.git/HEAD`]: '' });
  const store = folderStore(folder());
  for (const { id, root = '/a', commits = [], ...rest } of runs) {
    await putJson(store, `runs/${id}/context.json`, { id, repository: { root } });
    const status = {
      formatVersion: 1,
      id,
      workflow: 'evolve',
      repo: root,
      startCommit: 'start',
      updatedAt: '2020-01-01T00:00:00Z',
      ...rest,
    };
    const candidates = commits.map((commit, number) => ({ number, change: { commit, base: 'start' } }));
    if (rest.phase) await putJson(store, `runs/${id}/journal/0.json`, { status, findings: {}, candidates, events: [] });
  }
  for (const key of bundles)
    await store.put(key, `# v2 git bundle\n${parents[key] ? `-${parents[key]} A change\n` : ''}\nPACK`);
  return { home, store };
}

const collect = async (...held) =>
  collectGarbage({ ...(await seed(...held)), before: Date.now() + 1000, dryRun: false });

test('an escalated candidate keeps the run that made it, and the commits below it', async () => {
  const removed = await collect(
    [
      { id: 'night', phase: 'finished', commits: ['first', 'second'] },
      { id: 'night-c2', workflow: 'escalation', phase: 'waiting', commits: ['second'] },
      { id: 'other', phase: 'finished', commits: ['third'] },
    ],
    ['start', 'first', 'second', 'third'].map((commit) => bundle('/a', commit)),
  );
  expect(removed).toMatchObject({ runs: ['other'], commits: ['third'], dependencies: ['abc'] });
});

test('a run that started on an adopted commit keeps the commits below that one', async () => {
  const [a, b, c, d] = ['aa', 'bb', 'cc', 'dd'].map((commit) => bundle('/a', commit));
  const runs = [
    { id: 'adopted', phase: 'finished', startCommit: 'aa', commits: ['bb', 'cc', 'dd'] },
    { id: 'next', phase: 'waiting', startCommit: 'cc' },
  ];
  const removed = await collect(runs, [a, b, c, d], { [b]: 'aa', [c]: 'bb', [d]: 'cc' });
  expect(removed).toMatchObject({ runs: ['adopted'], commits: ['dd'] });
});

test.each(['working', 'paused', undefined])(
  'a run in the phase %s keeps all commits of its repository, and the dependencies',
  async (phase) => {
    const removed = await collect([{ id: 'busy', phase }], [bundle('/a', 'on-no-record'), bundle('/b', 'unused')]);
    expect(removed).toMatchObject({ runs: [], commits: ['unused'], dependencies: [] });
  },
);

test('what is being published stays', async () => {
  const approved = { id: 'approved', phase: 'finished', approval: { state: 'approved' } };
  const publishing = { id: 'publishing', workflow: 'publish', phase: 'working' };
  expect(await collect([approved, publishing], [])).toMatchObject({ runs: [], mirrors: [] });
  expect((await collect([approved], [])).runs).toEqual(['approved']);
});

test('approved work stays until it is on a branch or a forge', async () => {
  const approved = (id, more = {}) => ({
    id,
    phase: 'finished',
    bestCommit: id,
    commits: [id],
    approval: { state: 'approved', ...more },
  });
  const published = { id: 'publishing', workflow: 'publish', phase: 'finished', published: 'pushed' };
  const runs = [approved('applied', { branch: 'pawl/applied' }), approved('only'), published, approved('pushed')];
  expect(await collect(runs, [bundle('/a', 'applied'), bundle('/a', 'only')])).toMatchObject({
    runs: ['applied', 'publishing', 'pushed'],
    commits: ['applied'],
    unclaimed: ['only'],
  });
});

test('an approved escalation, which never was the best commit, stays with the run that made it', async () => {
  const approval = { state: 'approved', subject: 'doubted' };
  const runs = [
    { id: 'night', phase: 'finished', commits: ['doubted'] },
    { id: 'night-c1', workflow: 'escalation', phase: 'finished', bestCommit: null, commits: ['doubted'], approval },
  ];
  expect(await collect(runs, [bundle('/a', 'doubted')])).toMatchObject({
    runs: [],
    commits: [],
    unclaimed: ['night-c1'],
  });
});

test('what killed processes left in the store goes', async () => {
  const { home, store } = await seed(
    [
      { id: 'busy', phase: 'working' },
      { id: 'half', phase: 'working' },
      { id: 'terminated', phase: 'finished' },
    ],
    [],
  );
  for (const key of [
    'runs/half/doomed',
    'copied/busy/0.tar',
    'copied/terminated/0.tar',
    '.partial/old',
    '.partial/new',
  ])
    await store.put(key, '');
  utimesSync(store.locate('.partial/old'), 0, 0);
  expect(await collectGarbage({ home, store, before: 0, dryRun: false })).toMatchObject({
    runs: ['half'],
    copies: ['terminated'],
    leftovers: ['old'],
  });
  expect([await store.list('runs'), await store.list('copied')]).toEqual([['busy', 'terminated'], ['busy']]);
});

test.each(['list', 'remove'])(
  'a run that begins elsewhere at the first %s of commits loses none that it finds',
  async (moment) => {
    const commits = Array.from({ length: 100 }, (_, number) => bundle('/a', `c${number}`));
    const { home, store } = await seed([{ id: 'old', phase: 'finished' }], commits);
    const stored = () => store.list(dirname(commits[0]));
    let found;
    async function interrupted(key) {
      if (key.includes('/commits') && !found) {
        const begun = putJson(store, 'runs/new/context.json', { id: 'new', repository: { root: '/a' } });
        found = begun.then(() => outlastSweeps(store)).then(stored);
        await begun;
      }
      return store[moment](key);
    }
    await collectGarbage({ home, store: { ...store, [moment]: interrupted }, before: Date.now(), dryRun: false });
    expect((await found).length).toBeGreaterThan(50);
    expect(await stored()).toEqual(await found);
  },
);

test('a killed gc holds new runs up only once', async () => {
  const { store } = await seed([], []);
  await announceSweep(store);
  await outlastSweeps(store, 1);
  expect(await store.list('sweeps')).toEqual([]);
});
