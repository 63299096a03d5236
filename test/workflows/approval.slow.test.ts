import { Connection } from '@temporalio/client';
import { expect, test } from 'vitest';
import { counter, digest, markedSleep, messages, processesWith, set } from '../support/counter.ts';
import { folder, writeFiles } from '../support/files.ts';
import { git, until } from '../support/pawl.ts';
import { standingPawl } from '../support/standing.ts';

const pawl = standingPawl();
const workflow = (verb, id, ...args) => pawl.temporal('workflow', verb, '--workflow-id', id, ...args);
const start = (id, input, type = 'evolve') =>
  workflow('start', id, '--task-queue', 'pawl', '--type', type, '--input', JSON.stringify(input));
const signal = (id, name, input?) =>
  workflow('signal', id, '--name', name, ...(input ? ['--input', JSON.stringify(input)] : []));
const statusOf = async (id) =>
  JSON.parse((await workflow('query', id, '--name', 'status', '--output', 'json')).stdout).queryResult[0];
const reportOf = (id) => JSON.parse(pawl.stored(`runs/${id}/report.json`));
const waiting = (repo) => pawl.succeed('evolve', { repo, iterations: 1 });

test('the temporal CLI alone starts and approves a run, whatever else is sent to it', async () => {
  const door = folder();
  const repo = counter([`until test -e ${door}/open; do sleep 0.1; done; ${set(50)}`], {
    budget: { iterations: 1 },
    confinement: { read: [door] },
  });
  await start('by-hand', { repo });
  await signal('by-hand', 'approve', { apply: true });
  await until(async () => expect((await statusOf('by-hand')).phase).toBe('working'));
  writeFiles(door, { open: '' });
  await until(async () => expect((await statusOf('by-hand')).phase).toBe('waiting'));
  await until(async () => {
    const { stdout } = await pawl.temporal('workflow', 'list', '--query', `PawlPhase="waiting" AND PawlRepo="${repo}"`);
    expect(stdout).toContain('by-hand');
  });

  await signal('by-hand', 'approve', { aply: true });
  await signal('by-hand', 'approve', { apply: 'yes' });
  await signal('by-hand', 'aprove', { apply: true });
  await signal('by-hand', 'approve', { apply: true, subject: '0000000' });
  const connection = await Connection.connect({ address: pawl.server().address });
  await connection.workflowService.signalWorkflowExecution({
    namespace: 'default',
    workflowExecution: { workflowId: 'by-hand' },
    signalName: 'approve',
    input: { payloads: [{ metadata: { encoding: Buffer.from('no/such') }, data: Buffer.from('?') }] },
  });
  await connection.close();
  expect((await statusOf('by-hand')).approval.state).toBe('waiting');
  expect(git(repo, 'branch', '--list', 'pawl/*')).toBe('');

  await signal('by-hand', 'approve', { apply: true, by: 'the lead', reason: 'Looks right' });
  await workflow('result', 'by-hand');
  const record = reportOf('by-hand');
  expect(record.approval).toMatchObject({
    state: 'approved',
    by: 'the lead',
    reason: 'Looks right',
    at: expect.any(String),
  });
  expect(messages(record, 'ignored')).toHaveLength(6);
  expect(git(repo, 'rev-parse', 'pawl/by-hand')).toBe(record.bestCommit);
  expect((await workflow('show', 'by-hand', '--output', 'json')).stdout).toContain(
    Buffer.from('"#1: scripted drafts"').toString('base64'),
  );

  await start('by-hand', { repo });
  await expect(workflow('result', 'by-hand')).rejects.toThrow(/belongs to an earlier run/);
  expect(reportOf('by-hand')).toEqual(record);
});

test('a bad start input fails the workflow at once, with the cause', async () => {
  await start('bad-input', { repo: '/', iteration: 3 });
  await expect(workflow('result', 'bad-input')).rejects.toThrow(/"iteration"/);
  expect(reportOf('bad-input')).toMatchObject({ outcome: 'failed', failure: { code: 'bad-input' } });
});

test('a rejection and a plain approval write nothing, and a later decision changes nothing', async () => {
  const repo = counter([set(50)]);
  const before = digest(repo);
  const [first, second] = await Promise.all([waiting(repo), waiting(repo)]);
  expect((await pawl.json(['reject', first.id, '--reason', 'Too large'])).approval).toMatchObject({
    state: 'rejected',
    reason: 'Too large',
  });
  expect((await pawl.json(['approve', second.id])).approval).toMatchObject({ state: 'approved', apply: false });
  expect(await pawl.run(['approve', first.id, '--apply'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('rejected'),
  });
  expect(digest(repo)).toBe(before);
});

test('a branch that is in the way is not moved, and the run waits again', async () => {
  const repo = counter([set(50)]);
  const { id, bestCommit, startCommit } = await waiting(repo);
  git(repo, 'branch', `pawl/${id}`);
  expect(await pawl.run(['approve', id, '--apply'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('Rename or delete it'),
  });
  expect(git(repo, 'rev-parse', `pawl/${id}`)).toBe(startCommit);
  git(repo, 'branch', '--delete', `pawl/${id}`);
  await pawl.json(['approve', id, '--apply']);
  expect(git(repo, 'rev-parse', `pawl/${id}`)).toBe(bestCommit);
});

test('a wait expires loudly', async () => {
  const { id } = await waiting(counter([set(50)], { approval: { expires: '1s' } }));
  await workflow('result', id);
  expect(reportOf(id).approval.state).toBe('expired');
  expect(messages(reportOf(id), 'expired')).toHaveLength(1);
});

test('cancel ends the run and its agent, and keeps the record', async () => {
  const sleep = markedSleep();
  await start('cancelled', { repo: counter([set(50), sleep]) });
  await until(() => expect(processesWith(sleep)).not.toEqual([]));
  expect(await pawl.json(['cancel', 'cancelled'])).toMatchObject({
    outcome: 'cancelled',
    candidates: [{ verdict: 'kept' }],
  });
  await until(() => expect(processesWith(sleep)).toEqual([]));
});
