import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { counter, fillHistory, messages, processesWith, set, verdicts } from '../support/counter.ts';
import { folder, writeFiles } from '../support/files.ts';
import { drafter, judgeFor, project, validator } from '../support/judges.ts';
import { git, pawlAt, repository, until } from '../support/pawl.ts';
import { record, sharedPawl } from '../support/proposals.ts';

const pawl = sharedPawl();
const start = (type, workflowId, input) =>
  pawl.client.workflow.start(type, { workflowId, taskQueue: 'pawl', args: [input] });

test('a long run continues as new with its memory, and takes each signal that comes meanwhile, in order', async () => {
  const door = folder();
  const awaits = (name) => `until test -e ${door}/${name}; do sleep 0.2; done`;
  const steps = [set(90), set(95), awaits('open'), set(95), `${awaits('last')}; ${set(50)}`];
  const handle = await start('evolve', 'long', {
    repo: counter(steps, { confinement: { read: [door] } }),
    iterations: 5,
  });
  await until(async () => expect((await handle.query('status')).counts.discarded).toBe(1));
  await handle.signal('hint', { text: 'Try the fonts 0' });
  await fillHistory(handle, 'resume');

  writeFiles(door, { open: '' });
  const hints = 30;
  for (let hint = 1; hint <= hints; hint++, await sleep(30))
    await handle.signal('hint', { text: `Try the fonts ${hint}` });
  writeFiles(door, { last: '' });
  await until(() => expect(pawl.recordOf('long').outcome).toBe('improved'));
  expect((await handle.describe()).runId).not.toBe(handle.firstExecutionRunId);
  await pawl.decide('approve', 'long');

  const record = pawl.recordOf('long');
  expect(verdicts(record)).toEqual([
    'kept improved',
    'discarded regression',
    'dropped empty',
    'discarded repeated',
    'kept improved',
  ]);
  expect(pawl.stored(record.candidates[4].transcripts[0])).toMatch(/Try the fonts.*#1 kept/s);
  expect(messages(record, 'baseline')).toHaveLength(1);
  const noted = messages(record, 'notice').flatMap((message) => /fonts (\d+)$/.exec(message)?.[1] ?? []);
  expect(noted.map(Number)).toEqual([...Array(hints + 1).keys()]);
});

test('signals that wait for the first worker keep their order', async () => {
  const alone = pawlAt();
  await using _server = await alone.up(['worker', '--queues', 'pawl-measure']);
  const workflow = (verb, ...args) => alone.temporal('workflow', verb, '--workflow-id', 'early', ...args);
  await workflow('start', '--task-queue', 'pawl', '--type', 'baseline', '--input', JSON.stringify({ repo: counter() }));
  for (const name of ['pause', 'resume', 'pause']) await workflow('signal', '--name', name);
  const { events } = await alone.json(['resume', 'early']);
  expect(events.map(({ code }) => code).slice(0, 4)).toEqual(['paused', 'resumed', 'paused', 'resumed']);
});

const FUSION = {
  agents: { one: drafter('right'), judge: judgeFor('+right$'), validator },
  roles: { judge: ['judge'], validator: ['validator'] },
  fusion: { rungs: [{ panel: ['one'] }], test: 'sh test/right.sh' },
};

test.each([
  ['evolve', () => ({ repo: counter([set(50)], { checks: ['true'] }), iterations: 1 })],
  ['fuse', () => ({ repo: project({}, FUSION), task: 'Make it right' })],
  ['scan', () => ({ repo: repository({ 'docs/adr/0001-queue.md': record('A queue') }), queue: true })],
])('%s, cancelled at each of its steps, ends on record and writes nothing', async (type, prepare) => {
  const input = prepare();
  const stepsOf = async (handle) =>
    (await handle.fetchHistory()).events
      .flatMap((event) => event.activityTaskScheduledEventAttributes?.activityType.name ?? [])
      .filter((name) => name !== 'saveJournal');
  const outcomes = [];
  for (let step = 0; outcomes.at(-1) === undefined || outcomes.at(-1) === 'cancelled'; step++) {
    const handle = await start(type, `${type}-${step}`, input);
    while (
      (await stepsOf(handle)).length < step &&
      !existsSync(join(pawl.home, 'store/runs', handle.workflowId, 'report.json'))
    )
      await sleep(20);
    await handle.cancel().catch(() => {});
    await handle.result().catch(() => {});
    const { outcome, phase, approval, failure } = pawl.recordOf(handle.workflowId);
    expect([phase, failure, approval?.state ?? 'withdrawn']).toEqual(['finished', undefined, 'withdrawn']);
    outcomes.push(outcome);
  }
  expect(outcomes).toContain('cancelled');
  expect(git(input.repo, 'branch', '--list', 'pawl/*')).toBe('');
  await until(() => expect(processesWith(join(pawl.home, 'work'))).toEqual([]));
});
