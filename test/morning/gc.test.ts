import { expect, test } from 'vitest';
import { repositoryKey } from '../../activities/runs/context.ts';
import { collectGarbage } from '../../activities/runs/gc.ts';
import { openStore } from '../../activities/store/index.ts';
import { putJson } from '../../activities/store/store.ts';
import { folder } from '../support/files.ts';

const bundle = (root, commit) => `repositories/${repositoryKey(root)}/commits/${commit}.bundle`;

/** Collects from a store that holds these runs, all from long ago, and these bundles. */
async function collect(runs, bundles, parents = {}) {
  const home = folder({ 'dependencies/abc/paths.json': '[]', [`mirrors/${repositoryKey('/a')}.forge.git/HEAD`]: '' });
  const store = await openStore(home);
  for (const { id, root = '/a', commits = [], ...rest } of runs) {
    await putJson(store, `runs/${id}/context.json`, { id, repository: { root } });
    const status = {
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
  return collectGarbage({ home, store, before: Date.now() + 1000, dryRun: false });
}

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
