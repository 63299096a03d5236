import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { counter, set } from '../support/counter.ts';
import { homelab } from '../support/homelab.ts';
import { commit, git } from '../support/pawl.ts';
import { standingPawl } from '../support/standing.ts';

const pawl = standingPawl();
const { api } = pawl;

const evolve = (id, repo) => pawl.succeed('evolve', { repo, iterations: 1 }, id);

test('gc frees what has ended, and what waits can still be applied', async () => {
  const repo = counter([`test -e src/second && ${set(40)} || ${set(50)}`], { setup: 'mkdir vendor && touch vendor/a' });
  const ended = await evolve('ended', repo);
  await api.reject('ended');
  commit(repo, { 'src/second': '' });
  const waiting = await evolve('kept', repo);
  const lab = homelab();
  const { proposals } = await pawl.succeed('scan', { repo: lab, queue: true }, 'old-scan');
  for (const { id } of proposals) await api.reject(id);
  mkdirSync(join(pawl.home, 'demos', 'site-old'), { recursive: true });
  const before = (await api.inbox()).waiting;

  const { unclaimed: _, ...young } = await pawl.json(['gc']);
  expect(Object.values(young).flat()).toEqual([]);
  const planned = await pawl.json(['gc', '--older-than', '1ms', '--dry-run']);
  expect(existsSync(join(pawl.home, 'store', 'runs', 'ended'))).toBe(true);
  const removed = await pawl.json(['gc', '--older-than', '1ms']);
  expect(removed).toEqual(planned);
  expect(removed).toMatchObject({
    runs: expect.arrayContaining(['ended', 'old-scan']),
    commits: expect.arrayContaining([ended.bestCommit]),
    demos: ['site-old'],
  });
  expect(removed.dependencies).not.toEqual([]);
  expect(removed.dependencies.filter((key) => existsSync(join(pawl.home, 'dependencies', key)))).toEqual([]);
  expect((await api.inbox()).waiting).toEqual(before);

  expect((await evolve('afterwards', repo)).outcome).toBe('improved');
  expect((await pawl.succeed('scan', { repo: lab, queue: true }, 'new-scan')).proposals).toEqual([]);
  await api.approve('kept', { apply: true });
  expect(git(repo, 'rev-parse', 'pawl/kept')).toBe(waiting.bestCommit);
});
