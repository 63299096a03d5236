import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { counter, markedSleep, messages, processesWith, set, verdicts } from '../support/counter.ts';
import { folder, writeFiles } from '../support/files.ts';
import { git, pawlAt, until } from '../support/pawl.ts';

/** Three gains. The second builder hangs until it is released, and each call is logged. */
function hangingRun(config = {}) {
  const state = folder();
  const sleep = markedSleep();
  const steps = [set(80), `test -e ${state}/released || ${sleep}; ${set(60)}`, set(40)];
  const logged = steps.map((step) => `echo $PAWL_CANDIDATE >> ${state}/calls; ${step}`);
  const repo = counter(logged, { confinement: { write: [state] }, ...config });
  return {
    repo,
    args: ['evolve', '--repo', repo, '--iterations', '3', '--id', 'night'],
    agents: () => processesWith(sleep),
    hanging: () => until(() => expect(processesWith(sleep)).not.toEqual([])),
    release: () => writeFiles(state, { released: '' }),
    calls: () => readFileSync(join(state, 'calls'), 'utf8').trim().split('\n').map(Number),
  };
}

test.concurrent('after SIGKILL of the worker and of the server, the run finishes without repeating a finished step', async () => {
  const pawl = pawlAt();
  const run = hangingRun();
  await using first = await pawl.up();
  const result = pawl.json(run.args);
  await run.hanging();
  run.release();
  await first.stop('SIGKILL');
  process.kill(pawl.server().serverPid, 'SIGKILL');
  await until(() => expect(run.agents()).toEqual([]));

  const record = await result;
  expect(verdicts(record)).toEqual(Array(3).fill('kept improved'));
  expect(run.calls()).toEqual([1, 2, 2, 3]);
  expect(messages(record, 'baseline')).toHaveLength(1);
  expect(messages(record, 'retry')).toContainEqual(expect.stringContaining('draftChange'));
  expect(readdirSync(join(pawl.home, 'work'))).toEqual([]);
});

test.concurrent('Ctrl-C leaves no child behind; resume goes on, and the approval outlives the server', async () => {
  const pawl = pawlAt();
  const run = hangingRun();
  const command = pawl.run(run.args, { detached: true });
  await run.hanging();
  process.kill(-command.pid, 'SIGINT');
  expect(await command).toMatchObject({
    exitCode: 130,
    stdout: expect.stringContaining('#1 kept'),
    stderr: expect.stringContaining('pawl resume night'),
  });
  expect([...run.agents(), ...processesWith(pawl.home)]).toEqual([]);
  expect(await pawl.json(['status', 'night'])).toMatchObject({ phase: 'paused', counts: { kept: 1 } });

  run.release();
  const record = await pawl.json(['resume', 'night']);
  expect(verdicts(record)).toEqual(Array(3).fill('kept improved'));
  expect(run.calls()).toEqual([1, 2, 2, 3]);
  expect(processesWith(pawl.home)).toEqual([]);
  await pawl.json(['approve', 'night', '--apply']);
  expect(git(run.repo, 'show', 'pawl/night:src/value')).toBe('40');
});

test.concurrent("two commands at once share the server, and neither needs the other's keys or lifetime", async () => {
  const pawl = pawlAt();
  const repo = counter([set(80), `sleep 2; ${set(60)}`], {
    agents: { scripted: { kind: 'command', run: './agent.sh', env: ['AGENT_KEY'] } },
  });
  const withKey = pawlAt({ PAWL_HOME: pawl.home, AGENT_KEY: 'dummy-key' });
  const [short, long] = await Promise.all([
    pawl.json(['baseline', '--repo', repo]),
    withKey.json(['evolve', '--repo', repo, '--iterations', '2']),
  ]);
  expect(short).toMatchObject({ outcome: 'measured', baseline: { metrics: [{ median: 100, min: 100, max: 100 }] } });
  expect(long.spend.scripted.calls).toBe(2);
  expect(verdicts(long)).toEqual(['kept improved', 'kept improved']);
  expect(processesWith(pawl.home)).toEqual([]);
});

test.concurrent('a keeper that is killed comes back, and the time without a worker does not count', async () => {
  const pawl = pawlAt();
  const run = hangingRun({ budget: { time: '200s' } });
  await using service = await pawl.up();
  const result = pawl.json(run.args);
  await run.hanging();
  const { keeperPid, address } = pawl.server();
  process.kill(keeperPid, 'SIGKILL');
  await until(() => expect(pawl.server().keeperPid).not.toBe(keeperPid));
  expect(pawl.server().address).toBe(address);
  await until(() => pawl.temporal('workflow', 'query', '--workflow-id', 'night', '--name', 'status'));

  // More than two tenths of the budget, which is how often the run looks at the clock.
  process.kill(service.pid, 'SIGSTOP');
  run.release();
  await delay(42_000);
  process.kill(service.pid, 'SIGCONT');
  const record = await result;
  expect(verdicts(record).slice(0, 2)).toEqual(Array(2).fill('kept improved'));
  expect(messages(record, 'notice')).toContainEqual(expect.stringContaining('stood still'));
});

test.concurrent('Ctrl-C ends a command whose server hangs, and says that the run is not paused', async () => {
  const pawl = pawlAt();
  const run = hangingRun();
  await using _service = await pawl.up();
  const follower = pawl.run(run.args);
  await run.hanging();
  const { serverPid } = pawl.server();
  process.kill(serverPid, 'SIGSTOP');
  using _stopped = { [Symbol.dispose]: () => process.kill(serverPid, 'SIGCONT') };
  follower.kill('SIGINT');
  expect(await follower).toMatchObject({ exitCode: 130, stderr: expect.stringContaining('not paused') });
});
