import { expect, test } from 'vitest';
import { folder, writeFiles } from '../support/files.ts';
import { commit, git, repository } from '../support/pawl.ts';
import { record, sharedPawl } from '../support/proposals.ts';

const pawl = sharedPawl();

const pinned = (version) => ({ 'compose.yaml': `services:\n  wiki:\n    image: acme/wiki:${version}\n` });
const OUTDATED = { ...pinned('2.1'), 'read me.md': 'We run `acme/wiki:1.9`.\n' };
const idsOf = ({ proposals }) => proposals.map(({ id }) => id);
const tasksOf = (repo) => git(repo, 'show', 'pawl/tasks:.pawl/tasks.md');

test('several are approved at once, one is undone, and one ticks itself', async () => {
  const repo = repository({ ...OUTDATED, 'adr/1.md': record('A queue') });
  const [fact, stale] = idsOf(await pawl.queue(repo));
  expect((await pawl.api.inbox()).waiting.map(({ id }) => id)).toEqual([fact, stale]);
  const approved = await pawl.json(['approve', fact, stale, '--apply']);
  expect(approved).toMatchObject([{ correction: null }, { approval: { branch: 'pawl/tasks' } }]);
  expect(tasksOf(repo)).toContain(`**Correction** \`${fact}\``);
  expect(tasksOf(repo)).toContain('[compose.yaml:3](../compose.yaml#L3)');
  expect(tasksOf(repo)).toContain('(../read%20me.md?plain=1&display=source#L1)');

  expect(await pawl.json(['undo', stale])).toMatchObject({ round: 2, approval: { state: 'waiting' } });
  expect(tasksOf(repo)).not.toContain('adr/1.md');
  await expect(pawl.api.undo(stale)).rejects.toThrow('no decision');

  commit(repo, { 'read me.md': 'We run `acme/wiki:2.1`.\n' });
  await pawl.queue(repo);
  expect(tasksOf(repo).match(/^- \[.\]/gm)).toEqual(['- [x]']);
});

test('an approved task that is never done comes back, and is listed once', async () => {
  const repo = repository(OUTDATED);
  const [id] = idsOf(await pawl.queue(repo));
  await pawl.api.approve(id, { apply: true });
  writeFiles(repo, { 'pawl.yaml': 'scan: { remindAfter: 1ms }' });
  expect(idsOf(await pawl.queue(repo))).toEqual([id]);
  expect(pawl.recordOf(id).approval.title).toMatch(/^Approved on \S+ and not done: /);
  await pawl.api.approve(id, { apply: true });
  expect(tasksOf(repo).match(/^- \[.\]/gm)).toEqual(['- [ ]']);
});

test('a mute outlasts a new version and a second clone, until it is undone; in the config it needs no store', async () => {
  const repo = repository({ ...OUTDATED, 'muted.txt': '' });
  const [id] = idsOf(await pawl.queue(repo));
  const { stdout } = await pawl.run(['reject', id, '--mute']);
  commit(repo, pinned('2.2'));
  const clone = folder();
  git(clone, 'clone', '--depth=1', `file://${repo}`, '.');
  for (const each of [repo, clone]) expect(await pawl.queue(each)).toMatchObject({ proposals: [], muted: 1 });

  await pawl.api.undo(id);
  expect((await pawl.execute('scan', { repo: clone })).proposals).toHaveLength(1);
  writeFiles(clone, { 'pawl.yaml': stdout.slice(stdout.indexOf('scan:\n')) });
  expect(await pawl.execute('scan', { repo: clone })).toMatchObject({ proposals: [], muted: 1 });
});
