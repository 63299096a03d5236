import { cpSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { PACKAGE_ROOT } from '../../../platform/files.ts';
import { FEW_SAMPLES } from '../../support/counter.ts';
import { folder } from '../../support/files.ts';
import { commit, repository } from '../../support/pawl.ts';
import { standingPawl } from '../../support/standing.ts';

const pawl = standingPawl();

/** A project whose benchmark is src/app, and whose builder is a shell line. */
const project = (bench, metrics, edit, more = {}) =>
  repository(
    { 'src/app': bench, 'bench.sh': '. src/app' },
    {
      scope: { allow: ['src/**'] },
      fitness: { command: { run: 'sh bench.sh', metrics }, samples: FEW_SAMPLES },
      agents: { script: { kind: 'command', run: edit } },
      roles: { builder: ['script'] },
      parallel: 1,
      ...more,
    },
  );

const evolve = (repo, iterations) => pawl.succeed('evolve', { repo, iterations });
const codes = ({ candidates }) => candidates.map(({ reason }) => reason.code);

test('of twenty comment-only candidates none is kept', async () => {
  // The noise is seeded by the candidate and by a count of its samples, so the run is the same every time.
  // The count lies outside the checkout, where nothing is restored between two samples.
  const outside = folder();
  const bench = `echo >> ${outside}/taken; echo METRIC ms=$((100 + $(sed 1d src/app | cat - ${outside}/taken | cksum | cut -d' ' -f1) % 10))
echo METRIC bytes=$((50000 + $(wc -c < src/app)))\n`;
  const metrics = { ms: { goal: 'min' }, bytes: { goal: 'min' } };
  const edit = 'echo "# note $PAWL_CANDIDATE" >> src/app';
  const record = await evolve(project(bench, metrics, edit, { confinement: { write: [outside] } }), 20);
  expect(record.candidates.map(({ verdict }) => verdict)).toEqual(Array(20).fill('discarded'));
  expect(record.candidates.every(({ comparison }) => comparison.samples > 0)).toBe(true);
  expect(record.bestCommit).toBeNull();
});

test('ten gains that each cost a guard just under its tolerance lose one tolerance in all', async () => {
  const bench = `report() { echo METRIC ms=$ms; echo METRIC score=$score; }; trap report EXIT; ms=1000; score=900\n`;
  const metrics = { ms: { goal: 'min' }, score: { goal: 'max', tolerance: 10 } };
  // The first candidate raises the guard, so its best value is not the start's.
  const edit = `echo "ms=\\$((ms - 50)); score=\\$((score + ($PAWL_CANDIDATE == 1 ? 50 : -9)))" >> src/app`;
  const record = await evolve(project(bench, metrics, edit), 11);
  expect(codes(record)).toEqual(['improved', 'improved', ...Array(9).fill('regression')]);
  expect(record.candidates[2].reason.message).toMatch(/Small losses have added up since \w+: score 950 → 932/);
  expect(record.total.metrics.slice(0, 2)).toMatchObject([
    { metric: 'ms', before: 1000, after: 900, interval: [-100, -100] },
    { metric: 'score', before: 900, after: 941 },
  ]);
});

test('a candidate that cannot be measured is discarded, and the run goes on', async () => {
  const edit = 'if [ $PAWL_CANDIDATE = 1 ]; then ms=NaN; else ms=50; fi; echo "echo METRIC ms=$ms" > src/app';
  const record = await evolve(project('echo METRIC ms=100', { ms: { goal: 'min' } }, edit), 2);
  expect(codes(record)).toEqual(['unmeasurable', 'improved']);
});

test('a start that cannot be measured ends the run before any agent is called', async () => {
  const repo = project('echo METRIC ms=NaN', { ms: { goal: 'min' } }, 'echo "echo METRIC ms=1" > src/app');
  const record = await pawl.json(['evolve', '--repo', repo], 1);
  expect(record.candidates).toEqual([]);
  expect(record.events.at(-1).message).toContain('printed NaN for "ms"');
});

test('each side is measured from a clean build', async () => {
  const bench = 'echo METRIC files=$(ls dist | wc -l)';
  const build = 'mkdir -p dist && cp src/* dist/';
  const edit = 'if [ $PAWL_CANDIDATE = 1 ]; then rm src/unused; else echo x > src/new; fi';
  const repo = project(bench, { files: { goal: 'min' } }, edit, { build });
  commit(repo, { 'src/unused': 'x', '.gitignore': 'dist' });
  const { candidates } = await evolve(repo, 2);
  expect(candidates.map(({ comparison }) => comparison.metrics[0])).toMatchObject([
    { before: 2, after: 1 },
    { before: 1, after: 2 },
  ]);
});

test('a cache on disk does not last from one sample to the next', async () => {
  const edit = `echo 'if test -e cache/answer; then ms=1; else mkdir cache; touch cache/answer; ms=100; fi; echo METRIC ms=$ms' >src/app`;
  const record = await evolve(project('echo METRIC ms=100', { ms: { goal: 'min' } }, edit), 1);
  expect(codes(record)).toEqual(['within-noise']);
});

test('the benchmark example gives its verdicts', async () => {
  const repo = repository({});
  cpSync(join(PACKAGE_ROOT, 'examples', 'benchmark'), repo, { recursive: true });
  // Time on a loaded machine is no basis for a test, so this benchmark knows which code is slow.
  commit(repo, {
    'bench.js': `import { topWords } from './src/words.js';
      const ms = /filter|localeCompare/.test(topWords) ? 100 : 5;
      console.log(JSON.stringify({ ms, sourceBytes: String(topWords).length }));`,
  });
  expect(codes(await evolve(repo, 5))).toEqual(['within-noise', 'improved', 'check-failed', 'scope', 'regression']);
});

test('a total that has lost a guard says so first, and is escalated', async () => {
  // The loss shows only once the builder has been called again, when the first candidate is long kept.
  const late = join(folder(), 'late');
  const bench = 'echo METRIC ms=100; echo METRIC score=10\n';
  const winner = `echo METRIC ms=50; [ -e ${late} ] && echo METRIC score=5 || echo METRIC score=10`;
  const edit = `if [ $PAWL_CANDIDATE = 1 ]; then echo '${winner}' > src/app; else touch ${late}; fi`;
  const metrics = { ms: { goal: 'min' }, score: { goal: 'max' } };
  const record = await evolve(project(bench, metrics, edit, { confinement: { write: [dirname(late)] } }), 2);

  expect(record).toMatchObject({ outcome: 'escalated', counts: { kept: 1 }, approval: { state: 'waiting' } });
  expect(record.approval.title).toMatch(/^worse than the start: score 10 → 5/);
  expect(pawl.stored(`runs/${record.id}/report.html`)).toContain('<h1>Worse than the start: score fell from 10 to 5');
});
