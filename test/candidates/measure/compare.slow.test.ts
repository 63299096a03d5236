import { hash } from 'node:crypto';
import { cpus, hostname } from 'node:os';
import { expect, test } from 'vitest';
import { createPrepareActivities } from '../../../activities/prepare.ts';
import { compareCommits } from '../../../candidates/measure/compare.ts';
import { judge } from '../../../domain/measurement/rule.ts';
import { replay } from '../../../domain/measurement/samples.ts';
import { createServices } from '../../../platform/runs/services.ts';
import { folderStore } from '../../../platform/store/folder.ts';
import { getJson, putJson } from '../../../platform/store/store.ts';
import { createCode } from '../../../targets/code/index.ts';
import { createSite } from '../../../targets/site/index.ts';
import { folder } from '../../support/files.ts';
import { commit, repository } from '../../support/pawl.ts';

const fitness = { command: { run: 'sh bench.sh', metrics: { ms: { goal: 'min' } } } };
const prints = (ms) => ({ 'bench.sh': `echo METRIC ms=${ms}` });

/** A real run, without Temporal. `change` commits files on top of the last commit. */
async function startRun(files, config = { fitness }) {
  const repo = repository(files, config);
  const services = await createServices(folder(), folderStore(folder()));
  await createPrepareActivities(services, false).prepareRun({ run: 'r', repo, needs: ['checkouts'] });
  const run = await services.openRun('r');
  const code = createCode();
  return {
    run,
    code,
    async change(changed) {
      const head = commit(repo, changed);
      await run.mirror.importHead({ root: repo, head });
      return head;
    },
    compare: (after, { before = run.start, signal = new AbortController().signal, target = code } = {}) =>
      compareCommits({ run, targets: [createSite(), target], signal }, 1, { before, after }),
    [Symbol.asyncDispose]: () => services[Symbol.asyncDispose](),
  };
}

/** The target, with a call after each of its samples. */
const watched = (target, afterSample) => ({
  ...target,
  async open(...args) {
    const side = await target.open(...args);
    return { ...side, sample: (...request) => side.sample(...request).finally(afterSample) };
  },
});

test('a benchmark may print JSON or METRIC lines, among other output and with any line ending', async () => {
  await using project = await startRun(prints(100));
  for (const script of [
    `echo warming up; echo '{"ms": 50, "note": "x"}'; echo`,
    `printf '\\357\\273\\277METRIC ms=5e1\\r\\ndone\\r\\n'`,
    `echo METRIC other=70; echo '  METRIC ms = 50.0'; echo '{"log": 1}'`,
  ]) {
    const { keep, metrics } = await project.compare(await project.change({ 'bench.sh': script }));
    expect({ keep, ...metrics[0] }).toMatchObject({ keep: true, before: 100, after: 50, status: 'improved' });
  }
});

test('a benchmark that gives no usable number is a named error', async () => {
  await using project = await startRun(prints(100));
  for (const [script, cause] of [
    ['echo METRIC ms=NaN', 'printed NaN for "ms"'],
    ['echo METRIC ms=', 'printed nothing for "ms"'],
    ['echo METRIC ms=0x10', 'printed 0x10 for "ms"'],
    [`echo '{"ms": null}'`, 'JSON writes NaN and Infinity as null'],
    [`echo '{"ms": 1e999}'`, 'printed Infinity for "ms"'],
    [`echo '{"ms": [1]}'`, 'printed [1] for "ms"'],
    [`echo '{"time": 1}'`, 'no value for "ms"; its last line is: {"time": 1}'],
    ['true', 'printed nothing.'],
    ['echo METRIC ms=1; echo broken >&2; exit 3', 'exited with 3.\nbroken'],
    ['yes "$(printf %01000d 0)" | head -c 1000000000; echo METRIC ms=1', 'printed too much'],
    ['head -c 20000000 /dev/zero; echo; echo METRIC ms=1', 'printed too much'],
  ]) {
    const comparison = await project.compare(await project.change({ 'bench.sh': script }));
    expect(comparison, script).toMatchObject({
      keep: false,
      reason: { code: 'unmeasurable', message: expect.stringContaining(cause) },
    });
  }
});

test('a benchmark that hangs is ended at its timeout', async () => {
  await using project = await startRun(prints(100), { fitness: { command: { ...fitness.command, timeout: '300ms' } } });
  const { reason } = await project.compare(await project.change({ 'bench.sh': 'sleep 600' }));
  expect(reason).toEqual({ code: 'unmeasurable', message: expect.stringContaining('fitness.command.timeout') });
});

test('a failure of the incumbent is not blamed on the candidate', async () => {
  await using project = await startRun(prints('NaN'));
  const { reason } = await project.compare(await project.change(prints(50)));
  expect(reason.message).toContain(`On ${project.run.start.slice(0, 10)}, the commit to compare with`);
});

test('an interrupted comparison resumes, but only on the same machine, and its verdict can be recomputed', async () => {
  await using project = await startRun(prints(100));
  const after = await project.change(prints(50));
  let taken = 0;
  const stop = new AbortController();
  const target = watched(project.code, () => ++taken === 4 && stop.abort(new Error('stopped')));

  await expect(project.compare(after, { target, signal: stop.signal })).rejects.toThrow('stopped');
  const comparison = await project.compare(after, { target });
  // The sample during which it was stopped is taken again.
  expect(comparison).toMatchObject({ keep: true, samples: --taken });

  const record = await getJson(project.run.store, comparison.samplesKey);
  expect(replay(judge(record.setup), record.samples).value.reason).toEqual(comparison.reason);

  await putJson(project.run.store, comparison.samplesKey, { ...record, conditions: 'other' });
  const again = await project.compare(after, { target });
  expect(taken).toBe(comparison.samples + again.samples);
});

test('a keep that a later gate vetoes sets no mark for the next candidate', async () => {
  const metrics = { ms: { goal: 'min' }, score: { goal: 'max' } };
  const both = (ms, score) => ({ 'bench.sh': `echo METRIC ms=${ms}; echo METRIC score=${score}` });
  await using project = await startRun(both(100, 10), { fitness: { command: { run: 'sh bench.sh', metrics } } });
  expect((await project.compare(await project.change(both(100, 99)))).keep).toBe(true);
  expect((await project.compare(await project.change(both(50, 10)))).keep).toBe(true);
});

test('a site that serves the same bytes is not measured, though a command beside it is', async () => {
  const files = { 'site/index.html': '<p>Hello', ...prints(100) };
  const lighthouse = { serve: 'site' };
  await using alone = await startRun(files, { fitness: { lighthouse } });
  expect(await alone.compare(await alone.change(prints(50)))).toMatchObject({
    reason: { code: 'identical' },
    samples: 0,
  });

  await using beside = await startRun(files, { fitness: { ...fitness, lighthouse } });
  expect(await beside.compare(await beside.change(prints(50)))).toMatchObject({
    keep: true,
    metrics: Array(4).fill({ source: 'command' }),
  });
});

/** A benchmark that fails on the calls for which `fails` holds, counted in a folder that it may write. */
function flaky() {
  const counter = folder();
  const script = (ms, fails) => ({
    'bench.sh': `echo >>${counter}/n; n=$(wc -l <${counter}/n); [ $((${fails})) = 1 ] && { echo busy >&2; exit 1; }; echo METRIC ms=${ms}`,
  });
  return { script, config: { fitness, confinement: { write: [counter] } } };
}

test('a sample that fails is taken again and noted, whichever side it is of', async () => {
  const { script, config } = flaky();
  await using project = await startRun(script(100, 'n % 5 == 1'), config);
  expect(await project.compare(await project.change(script(50, 'n % 5 == 1')))).toMatchObject({
    keep: true,
    notices: expect.arrayContaining([{ code: 'retry', message: expect.stringContaining('busy') }]),
  });
});

test('a winner that makes its benchmark fail now and then is not kept', async () => {
  const { script, config } = flaky();
  await using project = await startRun(script(100, '0'), config);
  expect(await project.compare(await project.change(script(50, 'n % 3 == 1')))).toMatchObject({
    keep: false,
    reason: { code: 'unmeasurable', message: expect.stringContaining('fail now and then') },
    samples: expect.toSatisfy((samples) => samples > 24),
  });
});

test('samples and levels that the first release stored meet no new ones', async () => {
  await using project = await startRun(prints(100));
  const after = await project.change(prints(50));
  const { store, key, start } = project.run;
  const old = [1, 1, 1].map((ms) => ({
    side: 'before',
    source: 'command',
    depth: 'fast',
    stage: 'stored',
    values: { ms },
  }));
  const machine = hash('sha256', `${hostname()} ${cpus().length} ${cpus()[0].model}`).slice(0, 12);
  await putJson(store, key('measurements', start, `samples-${machine}.json`), old);
  const begun = key('candidates', 1, `samples-${start.slice(0, 10)}-${after.slice(0, 10)}.json`);
  await putJson(store, begun, { machine, setup: { metrics: [], maxPairs: 30, stored: old }, samples: old, seconds: 1 });

  expect(await project.compare(after)).toMatchObject({ keep: true, samplesKey: begun });
  expect(JSON.stringify(await getJson(store, begun))).not.toContain('"ms":1}');
});
