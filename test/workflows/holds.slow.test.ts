import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { counter, messages, set, verdicts } from '../support/counter.ts';
import { folder, writeFiles } from '../support/files.ts';
import { drafter, project } from '../support/judges.ts';
import { until } from '../support/pawl.ts';
import { standingPawl } from '../support/standing.ts';

const pawl = standingPawl();
const { api } = pawl;

/** Puts files where the run's steps want folders, so that each attempt fails. */
function obstruct(id, keys) {
  const dir = join(pawl.home, 'store/runs', id);
  writeFiles(dir, Object.fromEntries(keys.map((key) => [key, ''])));
  return () => {
    for (const key of keys) rmSync(join(dir, key));
  };
}

// Each waits for six attempts, and uses next to no processor meanwhile.
test.concurrent('a step that keeps failing holds the run, and resume goes on from that step', async () => {
  const clear = obstruct('held', ['measurements']);
  const held = await pawl.run(['evolve', '--repo', counter([set(50)]), '--iterations', '1', '--id', 'held', '--json']);
  expect(held).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(/measureBaseline.*pawl resume held/s) });
  expect(JSON.parse(held.stdout)).toMatchObject({ outcome: 'running', phase: 'paused', failure: { code: 'internal' } });
  expect((await pawl.run(['inbox'])).stdout).toMatch(/held\s+\S+\s+held/);

  clear();
  const record = await pawl.json(['resume', 'held']);
  expect([verdicts(record), record.failure, messages(record, 'held').length]).toEqual([
    ['kept improved'],
    undefined,
    1,
  ]);
});

test.concurrent('a run that can keep no record says so through Temporal, and can be resumed or cancelled', async () => {
  const repo = counter();
  const [clear] = ['mended', 'given-up'].map((id) => obstruct(id, ['journal']));
  for (const held of await Promise.all(
    ['mended', 'given-up'].map((id) => pawl.run(['baseline', '--repo', repo, '--id', id])),
  ))
    expect(held).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('saveJournal') });

  clear();
  expect((await pawl.json(['resume', 'mended'])).outcome).toBe('measured');
  expect(await pawl.run(['cancel', 'given-up'])).toMatchObject({
    exitCode: 0,
    stderr: expect.stringContaining('is cancelled'),
  });
});

test.concurrent('three candidates lost to faults hold the loop, and no agent is paid for a retry', async () => {
  const books = folder();
  const steps = [90, 80, 70, 60].map((value) => `echo $PAWL_CANDIDATE >> ${books}/calls; ${set(value)}`);
  const repo = counter(steps, { parallel: 3, confinement: { write: [books] } });
  for (const number of [1, 2, 3])
    mkdirSync(join(pawl.home, `store/runs/faults/candidates/${number}/call-1.txt/x`), { recursive: true });
  await api.start('evolve', { repo, iterations: 6 }, { id: 'faults' });
  expect((await api.result('faults')).failure.message).toContain('3 candidates in a row');

  await api.resume('faults');
  expect(verdicts(await api.result('faults')).slice(0, 4)).toEqual([
    ...Array(3).fill('dropped internal'),
    'kept improved',
  ]);
  expect(readFileSync(join(books, 'calls'), 'utf8').trim().split('\n').sort()).toEqual(['1', '2', '3', '4']);
});

test.concurrent("a provider's outage is no plateau, and the loop waits before it spends more candidates", async () => {
  const steps = Array(6).fill('echo "Error: 503 Service Unavailable"; exit 1');
  const id = await api.start('evolve', { repo: counter(steps, { parallel: 3, budget: { plateau: 4 } }) });
  await until(async () => expect(messages(await api.record(id), 'retry').at(-1)).toMatch(/out of reach.*begins in/));
  expect(verdicts(await pawl.json(['cancel', id]))).toEqual(Array(5).fill('dropped outage'));
});

test.concurrent('a run that a fault would leave with nothing is held, and gets its candidate back', async () => {
  mkdirSync(join(pawl.home, 'store/runs/lone/candidates/1/call-1.txt/x'), { recursive: true });
  await pawl.json(['evolve', '--repo', counter([set(90), set(80)]), '--iterations', '1', '--id', 'lone'], 1);
  expect(verdicts(await pawl.json(['resume', 'lone']))).toEqual(['dropped internal', 'kept improved']);
});

test.concurrent('a branch that cannot be written later is refused in words, and the approval stands', async () => {
  const repo = counter([set(50)]);
  const { id } = await pawl.succeed('evolve', { repo, iterations: 1 });
  await api.approve(id);
  rmSync(join(repo, '.git/objects/pack'), { recursive: true });
  writeFiles(repo, { '.git/objects/pack': '' });
  expect(await pawl.run(['approve', id, '--apply'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('not applied'),
  });
  rmSync(join(repo, '.git/objects/pack'));
  expect((await pawl.json(['approve', id, '--apply'])).approval.branch).toBe(`pawl/${id}`);
});

test.concurrent('a fusion whose every draft is lost to a fault is held, and pays for no repair round', async () => {
  mkdirSync(join(pawl.home, 'store/runs/fusion/candidates/1/call-1.txt/x'), { recursive: true });
  const repo = project({}, { agents: { one: drafter('right') }, fusion: { rungs: [{ panel: ['one'] }] } });
  expect(verdicts(await pawl.json(['fuse', 'Mend it', '--repo', repo, '--id', 'fusion'], 1))).toEqual([
    'dropped internal',
  ]);
  expect(await pawl.json(['resume', 'fusion'])).toMatchObject({ outcome: 'escalated', repairRounds: 0 });
});
