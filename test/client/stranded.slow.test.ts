import { cpSync, globSync, renameSync, rmSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { Connection } from '@temporalio/client';
import { beforeAll, describe, expect, test } from 'vitest';
import { connect } from '../../client/index.ts';
import { createBranch } from '../../platform/git/branches.ts';
import { folderStore } from '../../platform/store/folder.ts';
import { counter, markedSleep, messages, set } from '../support/counter.ts';
import { folder, writeFiles } from '../support/files.ts';
import { commit, git, pawlAt, repository, until } from '../support/pawl.ts';
import { standingPawl } from '../support/standing.ts';

const valueOn = (repo, id) => git(repo, 'show', `pawl/${id}:src/value`);

test.concurrent('a run outlasts the move of its folder, and its result the loss of Temporal and the mirror', async () => {
  const pawl = pawlAt();
  const door = folder();
  const repo = counter([`touch ${door}/in; until test -e ${door}/open; do sleep 0.1; done; ${set(50)}`], {
    confinement: { write: [door] },
  });
  const command = pawl.run(['evolve', '--iterations', '1', '--id', 'night', '--json'], { cwd: repo });
  await until(() => expect(globSync('in', { cwd: door })).toHaveLength(1));
  const moved = join(folder(), 'moved');
  renameSync(repo, moved);
  writeFiles(door, { open: '' });
  const { outcome, bestCommit } = JSON.parse((await command).stdout);
  expect(outcome).toBe('improved');

  const approve = (cwd) => pawl.run(['approve', 'night', '--apply'], { cwd });
  rmSync(join(pawl.home, 'mirrors'), { recursive: true });
  truncateSync(join(pawl.home, 'temporal/temporal.db'), 50_000);
  expect(await approve(moved)).toMatchObject({
    exitCode: 0,
    stderr: expect.stringMatching(/without Temporal.*temporal\.db away/s),
  });
  expect(git(moved, 'rev-parse', 'pawl/night')).toBe(bestCommit);

  git(moved, 'branch', '-D', 'pawl/night');
  for (const file of globSync(join(pawl.home, 'temporal/temporal.db*'))) rmSync(file);
  expect(await approve(moved)).toMatchObject({ exitCode: 0, stderr: expect.stringContaining('no longer knows') });
  expect(git(moved, 'rev-parse', 'pawl/night')).toBe(bestCommit);
  expect(await pawl.json(['inbox'])).toEqual([]);
});

/** Starts a run that keeps one change, and whose second builder never ends. */
async function keepOne(api, id) {
  const repo = counter([set(80), markedSleep()]);
  await api.start('evolve', { repo, iterations: 2 }, { id });
  await until(async () => expect((await api.record(id)).bestCommit).not.toBeNull());
  return repo;
}

/** Does to a workflow what a worker does that is too slow for its history, or whose code does not fit it. */
async function failTasks(address) {
  const connection = await Connection.connect({ address });
  const [service, namespace] = [connection.workflowService, 'default'];
  const poll = () => service.pollWorkflowTaskQueue({ namespace, taskQueue: { name: 'pawl' } });
  for (let attempt = 0; attempt < 3; ) {
    const task = await connection.withDeadline(Date.now() + 70_000, poll);
    if (task.attempt) await service.respondWorkflowTaskFailed({ namespace, taskToken: task.taskToken });
    attempt = task.attempt;
  }
  await connection.close();
}

test.concurrent('runs whose worker was killed give what they kept, even one whose workflow cannot go on', async () => {
  const pawl = pawlAt();
  await using service = await pawl.up();
  await using api = await connect({ home: pawl.home });
  const [deserted, stuck] = await Promise.all(['deserted', 'stuck'].map((id) => keepOne(api, id)));
  await service.stop('SIGKILL');
  await pawl.json(['approve', 'deserted', '--apply']);

  await api.hint('stuck', 'This gives the workflow a task');
  await failTasks(pawl.server().address);
  const record = await pawl.json(['approve', 'stuck', '--apply']);
  expect(messages(record, 'cancelled')).toEqual([expect.stringContaining('terminated')]);
  expect([valueOn(deserted, 'deserted'), valueOn(stuck, 'stuck')]).toEqual(['80', '80']);
});

describe('with a standing worker', () => {
  const pawl = standingPawl();
  const { api } = pawl;
  const store = folderStore(join(pawl.home, 'store'));

  test.concurrent('a run at work is not ended by an approval, and a paused one is', async () => {
    const repo = await keepOne(api, 'paused');
    await expect(api.approve('paused', { apply: true })).rejects.toThrow('first `pawl pause paused`');
    await api.pause('paused');
    await until(async () => expect((await api.record('paused')).phase).toBe('paused'));
    await expect(api.approve('paused', { apply: true, subject: '0000000' })).rejects.toThrow('not applied');
    expect((await api.record('paused')).phase).toBe('paused');

    await api.approve('paused', { apply: true, by: 'Ada' });
    const record = await api.record('paused');
    expect(record).toMatchObject({ phase: 'finished', outcome: 'cancelled', approval: { branch: 'pawl/paused' } });
    expect([valueOn(repo, 'paused'), messages(record, 'approved')]).toEqual(['80', ['By Ada.']]);
  });

  test.concurrent('a cancelled run says that its work can be taken, and gives it', async () => {
    const repo = await keepOne(api, 'cancelled');
    await api.cancel('cancelled');
    await until(() => expect(api.pause('cancelled')).rejects.toThrow('`pawl approve cancelled --apply` still takes'));
    await api.approve('cancelled', { apply: true });
    expect(valueOn(repo, 'cancelled')).toBe('80');
  });

  describe('a result that has expired', () => {
    const run = {};
    beforeAll(async () => {
      run.repo = counter([set(80), set(60)], { approval: { expires: '1ms' } });
      commit(run.repo, { 'notes.txt': 'The start has a parent\n' });
      await api.start('evolve', { repo: run.repo, iterations: 2 }, { id: 'old' });
      Object.assign(run, await api.result('old'));
    });

    const branchIn = (whereabouts) =>
      createBranch(pawl.home, store, { run: 'old', commit: run.bestCommit, ...whereabouts });

    /** A copy of the repository after `rewrite`, without the commits that this has left behind. */
    function rewritten(rewrite) {
      const copy = folder();
      cpSync(run.repo, copy, { recursive: true });
      rewrite(copy);
      git(copy, 'reflog', 'expire', '--expire=now', '--all');
      git(copy, 'gc', '--quiet', '--prune=now');
      expect(() => git(copy, 'cat-file', '-e', run.startCommit)).toThrow();
      return copy;
    }
    const squash = (copy) => git(copy, 'reset', git(copy, 'commit-tree', '-m', 'Anew', git(copy, 'write-tree')));
    const edit = (copy) => git(writeFiles(copy, { 'notes.txt': 'Other words\n' }), 'add', '--all');

    test.each([
      ['squashed', squash, 'has the same files', '3'],
      ['amended', (copy) => [edit(copy), git(copy, 'commit', '--amend', '--no-edit')], 'brings it back', '4'],
      ['begun anew', (copy) => [edit(copy), squash(copy)], 'cherry-pick', '3'],
    ])('gives a sound branch with the judged files where the history was %s', async (_, rewrite, remark, length) => {
      const repo = rewritten(rewrite);
      // A step may be retried.
      for (let times = 0; times < 2; times++) await branchIn({ repo });
      git(repo, 'fsck', '--strict');
      expect(git(repo, 'rev-list', '--count', 'pawl/old')).toBe(length);
      expect([valueOn(repo, 'old'), valueOn(repo, 'old~'), git(repo, 'show', 'pawl/old:notes.txt')]).toEqual([
        '60',
        '80',
        'The start has a parent',
      ]);
      expect(messages(await api.record('old'), 'fallback')).toEqual([expect.stringContaining(remark)]);
    });

    test('is applied in the folder that it has moved to, and in no other project', async () => {
      const cwd = rewritten((copy) => [edit(copy), squash(copy)]);
      rmSync(run.repo, { recursive: true });
      const other = repository({ 'a.txt': 'Another project\n' });
      await expect(api.approve('old', { apply: true, cwd: other })).rejects.toThrow('name it with --repo');
      expect(git(other, 'branch', '--list', 'pawl/*')).toBe('');

      await api.approve('old', { apply: true, cwd });
      expect(valueOn(cwd, 'old')).toBe('60');
      expect((await api.record('old')).events.map(({ code }) => code)).toEqual(
        expect.arrayContaining(['expired', 'approved', 'applied']),
      );
    });
  });
});
