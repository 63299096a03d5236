import { createHash } from 'node:crypto';
import { globSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { repositoryKey } from '../../platform/runs/context.ts';
import { folder, writeFiles } from '../support/files.ts';
import { commit, git, pawlAt, repository, until } from '../support/pawl.ts';
import { BENCHMARK, record, sharedPawl } from '../support/proposals.ts';

const pawl = sharedPawl();

const ADR = 'docs/adr/0001-queue.md';
const ONE = { [ADR]: record('A queue') };
const FACT = {
  'compose.yaml': 'services:\n  db:\n    image: postgres:18\n',
  'README.md': 'The `db` service keeps all in Postgres 16.\n',
};
const ALL_TYPES = { ...ONE, ...FACT, 'wiki/compose.yaml': 'services:\n  mystery:\n    image: mystery:1\n' };

const idsOf = ({ proposals }) => proposals.map(({ id }) => id);
const codesOf = (id) => pawl.recordOf(id).events.map(({ code }) => code);
const stateOf = (id) => pawl.recordOf(id).approval.state;
const tasksOf = (repo, path = '.pawl/tasks.md') => git(repo, 'show', `pawl/tasks:${path}`).match(/^- \[ \].*/gm);

/** Every file's hash, git's own included. */
const bytesOf = (repo) =>
  Object.fromEntries(
    globSync(['**/*', '.git/**/*'], { cwd: repo })
      .filter((path) => statSync(join(repo, path)).isFile())
      .map((path) => [
        path,
        createHash('sha1')
          .update(readFileSync(join(repo, path)))
          .digest('hex'),
      ]),
  );

test('with no standing worker, a proposal is approved straight after the scan, and only pawl/tasks is written', async () => {
  const alone = pawlAt();
  const repo = writeFiles(repository(ONE), { 'staged.txt': 'work', [ADR]: 'edited' });
  git(repo, 'add', 'staged.txt');
  const before = bytesOf(repo);
  const [id] = idsOf(await alone.json(['scan', '--queue', '--repo', repo]));
  expect(bytesOf(repo)).toEqual(before);
  const [pending] = globSync('repositories/*/pending.jsonl', { cwd: join(alone.home, 'store') });
  expect(JSON.parse(alone.stored(pending))).toMatchObject({ id, type: 'supersession' });

  expect((await alone.json(['approve', id, '--apply'])).approval).toMatchObject({
    state: 'approved',
    branch: 'pawl/tasks',
  });
  expect(tasksOf(repo)).toEqual([expect.stringContaining(`**Drafting** \`${id}\``)]);
  expect(git(repo, 'diff', '--name-status', 'main', 'pawl/tasks')).toBe('A\t.pawl/tasks.md');
  const after = bytesOf(repo);
  expect(after).toMatchObject(before);
  expect(
    Object.keys(after).filter((path) => !(path in before) && !/^\.git\/objects\/|pawl\/tasks$/.test(path)),
  ).toEqual([]);
});

test('two scans at once, and a third, queue each proposal once; another project has ids of its own', async () => {
  const [repo, twin] = [repository(ALL_TYPES), repository(ALL_TYPES)];
  const [first, second, other] = await Promise.all([repo, repo, twin].map(pawl.queue));
  const ids = [...idsOf(first), ...idsOf(second)];
  expect(ids).toHaveLength(3);
  expect(new Set([...ids, ...idsOf(other)]).size).toBe(6);
  expect(await pawl.queue(repo)).toMatchObject({ outcome: 'proposed', proposals: [], leftOut: 3 });
  for (const id of ids) expect(codesOf(id)).toEqual(['waiting']);
  expect(idsOf(await pawl.execute('scan', { repo })).sort()).toEqual(ids.sort());
});

test('a plain approval and a rejection write nothing, and last until the evidence changes', async () => {
  const repo = repository({ ...ONE, ...FACT });
  const [fact, stale] = idsOf(await pawl.queue(repo));
  const before = bytesOf(repo);
  await pawl.decide('approve', fact);
  await pawl.decide('reject', stale);
  const published = await pawl.run(['publish', fact], { env: { ...pawl.env, PAWL_ALLOW_PUBLISH: '1' } });
  expect(published).toMatchObject({ exitCode: 1, stdout: expect.stringContaining('Publishing is off') });
  expect(bytesOf(repo)).toEqual(before);

  commit(repo, { [ADR]: `\n\n${ONE[ADR]}` });
  expect(await pawl.queue(repo)).toMatchObject({ outcome: 'clean', proposals: [], leftOut: 2 });

  const head = commit(repo, { [ADR]: record('A queue', '2018-01-31') });
  expect(idsOf(await pawl.queue(repo))).toEqual([stale]);
  expect(pawl.recordOf(stale)).toMatchObject({ round: 2, startCommit: head, approval: { state: 'waiting' } });
  expect(codesOf(stale)).toEqual(['waiting', 'rejected', 'waiting']);
});

test('a rejection lasts although its scan was killed before it wrote the pending file', async () => {
  const repo = repository(ONE);
  const [id] = idsOf(await pawl.queue(repo));
  rmSync(join(pawl.home, 'store', 'repositories', repositoryKey(repo), 'pending.jsonl'));
  await pawl.decide('reject', id);
  expect(await pawl.queue(repo)).toMatchObject({ proposals: [], leftOut: 1 });
  expect(stateOf(id)).toBe('rejected');
});

test('a waiting proposal follows its evidence, closes itself when its cause is gone, and returns with it', async () => {
  const repo = repository(ONE);
  const [{ id, fingerprint }] = (await pawl.queue(repo)).proposals;
  const changed = { [ADR]: record('A queue', '2018-01-31') };
  commit(repo, changed);
  expect(idsOf(await pawl.queue(repo))).toEqual([id]);
  expect(await pawl.decide('approve', id, { subject: fingerprint })).toMatchObject({ accepted: false });

  const accepted = { [ADR]: ONE[ADR].replace('Pending', 'Accepted') };
  commit(repo, accepted);
  expect((await pawl.queue(repo)).events).toMatchObject([{ code: 'closed', message: expect.stringContaining(id) }]);
  expect(pawl.recordOf(id).approval).toMatchObject({ state: 'withdrawn', reason: 'Its cause is gone.' });

  for (const _time of ['first', 'second']) {
    commit(repo, changed);
    expect(idsOf(await pawl.queue(repo))).toEqual([id]);
    await pawl.decide('approve', id, { apply: true });
    commit(repo, accepted);
    await pawl.queue(repo);
  }
  expect(git(repo, 'show', 'pawl/tasks:.pawl/tasks.md').match(/^- \[.\]/gm)).toEqual(['- [x]', '- [x]']);
});

test('one that expired, or whose workflow was terminated, waits again after the next scan', async () => {
  const repo = repository(ONE, { approval: { expires: '1ms' } });
  const [id] = idsOf(await pawl.queue(repo));
  await until(() => expect(stateOf(id)).toBe('expired'));
  writeFiles(repo, { 'pawl.yaml': '' });
  expect(idsOf(await pawl.queue(repo))).toEqual([id]);
  await pawl.client.workflow.getHandle(id).terminate();
  expect(idsOf(await pawl.queue(repo))).toEqual([id]);
  expect(await pawl.decide('reject', id)).toMatchObject({ accepted: true });
});

test('approvals that come at once, and twice, give each task once, beside the list that a person keeps', async () => {
  const records = [1, 2, 3].map((n) => [`lab/docs/adr/000${n}.md`, record(`Step ${n} <!-- \`x\``)]);
  const findings = records.map(([path], n) => ({
    type: 'documentation',
    subject: `step ${n}`,
    title: '- [ ] forged',
    task: 'Write\n- [ ] forged',
    citations: [{ path: path.slice(4), line: 1, quote: 'Step' }],
  }));
  const repo = repository({
    ...Object.fromEntries(records),
    'lab/.pawl/tasks.md': '- [ ] Mine\r\n- [x] Done',
    'größe.txt': '',
  });
  const file = join(folder({ 'findings.json': JSON.stringify({ findings }) }), 'findings.json');
  const ids = idsOf(await pawl.execute('scan', { repo: join(repo, 'lab'), queue: true, findings: [file] }));
  expect(ids.length).toBeGreaterThan(3);
  const handles = ids.map((id) => pawl.client.workflow.getHandle(id));
  await Promise.allSettled([...handles, ...handles].map((handle) => handle.signal('approve', { apply: true })));
  await Promise.all(handles.map((handle) => handle.result()));
  const tasks = tasksOf(repo, 'lab/.pawl/tasks.md');
  expect(tasks.map((task) => /p-\w+|Mine/.exec(task)[0]).sort()).toEqual(['Mine', ...ids.toSorted()]);
  expect(git(repo, 'diff', '--name-only', 'main', 'pawl/tasks')).toBe('lab/.pawl/tasks.md');
  expect(git(repo, 'show', 'pawl/tasks:lab/.pawl/tasks.md')).not.toMatch(/[^\r]\n/);
  git(repo, 'fsck', '--strict');
});

test('a checked-out pawl/tasks is never moved, and the proposal waits on', async () => {
  const repo = repository(ONE);
  const [id] = idsOf(await pawl.queue(repo));
  const elsewhere = join(folder(), 'tasks');
  git(repo, 'worktree', 'add', '-b', 'pawl/tasks', elsewhere);
  expect((await pawl.decide('approve', id, { apply: true })).why).toContain('it is checked out');
  expect(git(repo, 'rev-parse', 'pawl/tasks')).toBe(git(repo, 'rev-parse', 'main'));
  git(repo, 'worktree', 'remove', elsewhere);
  await pawl.temporal('workflow', 'signal', '--workflow-id', id, '--name', 'approve', '--input', '{"apply":true}');
  await pawl.client.workflow.getHandle(id).result();
  expect(tasksOf(repo)).toHaveLength(1);
});

test('a contradiction on several lines enters the correction queue, and its correction needs an approval of its own', async () => {
  const readme = (version) => ({
    'README.md': `The \`db\` is Postgres ${version}.\n\nIt is \`postgres:${version}\`.\n`,
  });
  const repo = repository({ ...FACT, ...readme(16) });
  const [id] = idsOf(await pawl.queue(repo));
  await pawl.decide('approve', id, { apply: true });
  const { correction } = pawl.recordOf(id);
  expect(git(repo, 'diff', '--name-only', 'main', 'pawl/tasks')).toBe('.pawl/corrections.md');
  expect(tasksOf(repo, '.pawl/corrections.md')).toEqual([expect.stringContaining(`**Contradiction** \`${id}\``)]);
  expect(pawl.recordOf(correction)).toMatchObject({ corrects: id, approval: { state: 'waiting' } });

  await pawl.decide('approve', correction, { apply: true });
  expect(tasksOf(repo)).toEqual([expect.stringContaining(`**Correction** \`${correction}\``)]);
  expect(git(repo, 'diff', '--name-only', 'main', 'pawl/tasks')).toBe('.pawl/corrections.md\n.pawl/tasks.md');

  // The lists quote the wrong line, which must be no new finding once they are on main.
  git(repo, 'merge', 'pawl/tasks');
  commit(repo, readme(15));
  expect(idsOf(await pawl.queue(repo))).toEqual([id]);
  await pawl.decide('approve', id, { apply: true });
  expect(stateOf(correction)).toBe('waiting');
  commit(repo, readme(18));
  expect((await pawl.queue(repo)).proposals).toEqual([]);
  expect(stateOf(correction)).toBe('withdrawn');
});

const describe = (id) => pawl.client.schedule.getHandle(id).describe();

/** Starts a schedule as its clock would, under its own policy. Temporal names a start by the second. */
async function tick(id) {
  const ticks = async () => (({ info }) => info.numActionsTaken + info.numActionsSkippedOverlap)(await describe(id));
  const [before, second] = [await ticks(), Math.floor(Date.now() / 1000)];
  await until(() => expect(Math.floor(Date.now() / 1000)).toBeGreaterThan(second));
  await pawl.client.schedule.getHandle(id).trigger('SKIP');
  await until(async () => expect(await ticks()).toBe(before + 1));
  const { workflowId } = (await describe(id)).info.recentActions.at(-1).action.workflow;
  return pawl.client.workflow.getHandle(workflowId);
}

test("a schedule queues a scan in the user's time zone, is listed, and is removed", async () => {
  const repo = repository(ONE);
  const create = ['schedule', 'create', 'scan', '--repo', repo, '--at', '7:30', '--json'];
  const { id, next, timeZone } = JSON.parse(
    (await pawl.run(create, { env: { ...pawl.env, TZ: 'Asia/Tokyo' } })).stdout,
  );
  expect([timeZone, next.slice(11, 16)]).toEqual(['Asia/Tokyo', '22:30']);
  expect(await pawl.run(create)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('already a schedule') });

  const scan = await (await tick(id)).result();
  expect(idsOf(pawl.recordOf(scan.id)).map(stateOf)).toEqual(['waiting']);
  await until(async () => expect(await Array.fromAsync(pawl.client.schedule.list())).toHaveLength(1));
  expect((await pawl.run(['schedule'])).stdout).toMatch(
    new RegExp(`${id} +scan +7:30 Asia/Tokyo +\\S+ 07:30 +1 +0 +0 +${repo}`),
  );
  expect((await pawl.run(['schedule', 'remove', id])).exitCode).toBe(0);
  await expect(describe(id)).rejects.toThrow();
});

test.each([
  [['scan', '--at', '24:00'], '--at takes a time'],
  [['scan', '--time-zone', 'Mars/Olympus'], 'is not known'],
  [['scan', '--cron', 'now and then'], 'does not take this schedule'],
])('schedule create %j is refused', async (args, message) => {
  const { exitCode, stderr } = await pawl.run(['schedule', 'create', ...args, '--repo', repository(ONE)]);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining(message)]);
});

test('a nightly evolve is skipped while the last one works, but not while it only waits for a person', async () => {
  const go = join(folder(), 'go');
  const { script } = BENCHMARK.config.agents;
  const repo = repository(BENCHMARK.files, {
    ...BENCHMARK.config,
    confinement: { read: [join(go, '..')] },
    agents: { script: { ...script, run: `until [ -e ${go} ]; do sleep 0.2; done; ${script.run}` } },
  });
  const { id } = await pawl.json(['schedule', 'create', 'evolve', '--repo', repo, '--iterations', '1']);
  expect((await describe(id)).policies.overlap).toBe('SKIP');
  const first = await tick(id);
  await tick(id);
  expect((await describe(id)).info).toMatchObject({ numActionsTaken: 1, numActionsSkippedOverlap: 1 });

  writeFileSync(go, '');
  const waiting = await first.result();
  expect(pawl.recordOf(waiting)).toMatchObject({
    workflow: 'evolve',
    outcome: 'improved',
    approval: { state: 'waiting' },
  });
  await until(async () => expect((await describe(id)).info.runningActions).toEqual([]));
  const second = await (await tick(id)).result();
  expect(second).not.toBe(waiting);
  expect(await pawl.decide('approve', waiting, { apply: true })).toMatchObject({
    approval: { branch: `pawl/${waiting}` },
  });
});
