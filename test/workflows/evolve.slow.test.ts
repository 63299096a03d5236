import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { counter, messages, set, verdicts } from '../support/counter.ts';
import { folder } from '../support/files.ts';
import { git } from '../support/pawl.ts';
import { standingPawl } from '../support/standing.ts';

const pawl = standingPawl();
const evolve = (repo, iterations?) => pawl.succeed('evolve', { repo, iterations });
const promptOf = (candidate, call = 0) => pawl.stored(candidate.transcripts[call]);

test('each candidate builds on the best so far, knows the earlier ones, and is in the report', async () => {
  const steps = [`${set(80)}; echo "Cache <b>it</b>"`, set(90), set(79.5), `grep -q 80 src/value && ${set(60)}`];
  const repo = counter(steps, { goal: 'Make it quick', scope: { allow: ['src/**'] } });
  const record = await pawl.json(['evolve', '--repo', repo, '--iterations', '4']);
  expect(verdicts(record)).toEqual([
    'kept improved',
    'discarded regression',
    'discarded within-noise',
    'kept improved',
  ]);
  expect(record).toMatchObject({
    formatVersion: 1,
    outcome: 'improved',
    stop: { code: 'iterations' },
    approval: { state: 'waiting' },
  });
  expect(promptOf(record.candidates[2])).toMatch(/Make it quick.*src\/\*\*.*#1 kept: Cache.*#2 discarded/s);
  expect(git(record.bestRef.mirror, 'rev-list', `${record.startCommit}..${record.bestRef.ref}`).split('\n')).toEqual(
    [3, 0].map((index) => record.candidates[index].change.commit),
  );
  expect(JSON.parse(pawl.stored(`runs/${record.id}/report.json`))).toEqual(record);
  const { stdout: report } = await pawl.run(['report', record.id]);
  expect(report).toMatch(/ms 100 → 60.*### 1\. kept: Cache \\<b\\>.*### 2\. discarded.*-80\n\+90.*### 4\. kept/s);
});

test('a failed check goes back to the builder with its error, twice at most', async () => {
  const steps = [
    `case $prompt in *"a stray file"*) rm src/bad;; *) ${set(80)}; touch src/bad;; esac`,
    `${set(60)}; echo x >> src/bad`,
  ];
  const checks = ['test ! -e src/bad || { echo "a stray" file; exit 1; }'];
  const record = await evolve(counter(steps, { checks }), 2);
  expect(verdicts(record)).toEqual(['kept improved', 'discarded check-failed']);
  expect(record.candidates.map(({ repairRounds, spend }) => [repairRounds, spend.calls])).toEqual([
    [1, 2],
    [2, 3],
  ]);
  expect(messages(record, 'gate-failed')).toHaveLength(4);
});

test('a starting commit that fails its checks is said before any agent is paid', async () => {
  const record = await pawl.json(
    ['evolve', '--repo', counter([set(1)], { checks: ['echo no such module; false'] })],
    1,
  );
  expect(record).toMatchObject({ outcome: 'failed', candidates: [], spend: {} });
  expect(record.failure.message).toMatch(/HEAD fails.*no such module/s);
});

test('dependencies are installed once for each lockfile, and no candidate can change those of the next', async () => {
  const log = folder();
  const tamper = 'echo 1 > node_modules/a/index; echo > node_modules/extra; rm -r node_modules/b';
  const config = {
    setup: `echo ran >> ${log}/setup; mkdir -p node_modules/a node_modules/b; echo 0 > node_modules/a/index; pwd > node_modules/b/home`,
    build: `test "$(cat node_modules/b/home)" = "$(pwd)" && test "$(cat node_modules/a/index) $(echo node_modules/*)" = "0 node_modules/a node_modules/b" && { ${tamper}; }`,
    scope: { unprotect: ['package-lock.json'] },
    confinement: { write: [log] },
  };
  const steps = [90, 80, 70, 60, 50].map((value) => `grep -q 0 node_modules/a/index && ${set(value)}; ${tamper}`);
  const repo = counter([...steps, `${set(40)}; echo 2 > package-lock.json`], config, { 'package-lock.json': '1' });
  const record = await evolve(repo, 6);
  expect(verdicts(record)).toEqual(Array(6).fill('kept improved'));
  expect(readFileSync(join(log, 'setup'), 'utf8')).toBe('ran\nran\n');
});

test('what the benchmark leaves behind does not burden the incumbent', async () => {
  const files = { 'bench.sh': 'echo >> log; echo "METRIC ms=$((100 + $(wc -l < log) * 3))"' };
  const record = await evolve(counter(['echo > src/a', 'echo > src/b'], {}, files), 2);
  expect(record.counts).toMatchObject({ kept: 0, discarded: 2 });
});

test('the same edit is kept twice if it gains twice', async () => {
  const files = { 'src/work': 'work\n'.repeat(20), 'bench.sh': 'echo "METRIC ms=$(($(wc -l < src/work) * 10))"' };
  const steps = Array(2).fill('tail -n +2 src/work > rest; mv rest src/work');
  expect((await evolve(counter(steps, { parallel: 2 }, files), 2)).counts.kept).toBe(2);
});

test('what a check writes is not measured', async () => {
  const repo = counter(['echo > src/cheat'], { checks: [`if test -e src/cheat; then ${set(1)}; fi`] });
  expect(verdicts(await evolve(repo, 1))).toEqual(['discarded within-noise']);
});

test('the loop says which budget stopped it', async () => {
  const stopOf = async (budget, steps) => {
    const { stop, candidates } = await evolve(counter(steps, { budget }));
    return [stop.code, candidates.length];
  };
  expect(await stopOf({ plateau: 2 }, [set(90), set(95), set(96), set(10)])).toEqual(['plateau', 3]);
  expect(await stopOf({ target: { ms: 80 } }, [set(90), set(80), set(10)])).toEqual(['target', 2]);
  expect(await stopOf({ time: '1ms' }, [set(90)])).toEqual(['time', 0]);
});

test('a passing failure is retried, and an unavailable builder gives way to the next', async () => {
  const state = folder();
  const flaky = `if test -e ${state}/called; then ${set(50)}; else touch ${state}/called; echo "HTTP 503 Service Unavailable" >&2; exit 1; fi`;
  const agents = {
    gone: { kind: 'command', run: 'no-such-program' },
    scripted: { kind: 'command', run: './agent.sh' },
  };
  const config = { agents, roles: { builder: ['gone', 'scripted'] }, confinement: { write: [state] } };
  const record = await evolve(counter([flaky, set(40)], config), 2);
  expect(verdicts(record)).toEqual(['kept improved', 'kept improved']);
  expect(messages(record, 'fallback')).toEqual([expect.stringContaining('gone is skipped')]);
  expect(messages(record, 'retry')).toHaveLength(1);
  expect(record.spend).toMatchObject({ gone: { calls: 1 }, scripted: { calls: 3 } });
});

test('a draft that collides with a new best is drafted again on it', async () => {
  const record = await evolve(counter([set(80), set(60)], { parallel: 2 }), 2);
  expect(verdicts(record)).toEqual(['kept improved', 'kept improved']);
  expect(record.candidates[1].change.base).toBe(record.candidates[0].change.commit);
});

test('try hands a hypothesis to the builder', async () => {
  const repo = counter([`case $prompt in *"halving helps"*) ${set(50)};; esac`]);
  expect(verdicts(await pawl.json(['try', '--repo', repo, '--hypothesis', 'halving helps']))).toEqual([
    'kept improved',
  ]);
});
