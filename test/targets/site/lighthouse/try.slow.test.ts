import { expect, test } from 'vitest';
import { commit, git, repository } from '../../../support/pawl.ts';
import { standingPawl } from '../../../support/standing.ts';
import { html, noise } from '../support.ts';

const pawl = standingPawl();

/** Tests share the machine, so what depends on its load must neither earn a keep nor veto one. */
const onlyReported = (...names) => ({ metrics: Object.fromEntries(names.map((name) => [name, { role: 'report' }])) });

test('a faster load that shifts the layout by half the screen is discarded', async () => {
  const content = `<main style="height:100vh;background:#eee"><h1>Shop</h1><p>${'Words. '.repeat(100)}</p></main>`;
  const repo = repository(
    { 'index.html': html(content, '<link rel="stylesheet" href="heavy.css">'), 'heavy.css': `/*${noise(600_000)}*/` },
    { scope: { allow: ['*.html'] }, fitness: { lighthouse: { serve: '.' }, samples: { baseline: 3 } } },
  );
  git(repo, 'switch', '--create', 'faster');
  const shift = `<script>new PerformanceObserver(() => setTimeout(() => { document.body.style.paddingTop = '50vh' }, 100))
    .observe({ type: 'largest-contentful-paint' })</script>`;
  commit(repo, { 'index.html': html(content + shift) });
  git(repo, 'switch', 'main');

  const { bestCommit, candidates } = await pawl.json(['try', '--repo', repo, '--ref', 'faster']);

  expect(bestCommit).toBeNull();
  expect(candidates).toMatchObject([{ verdict: 'discarded', reason: { code: 'regression' } }]);
  const metrics = Object.fromEntries(candidates[0].comparison.metrics.map((each) => [each.metric, each]));
  expect(metrics.lcpMs.after).toBeLessThan(metrics.lcpMs.before / 2);
  expect(metrics.cls).toMatchObject({ before: 0, after: expect.closeTo(0.5, 1), status: 'regressed' });
});

/** The record of `pawl try` on a site that changes from one set of files to another. */
function tryChange(before, after, lighthouse = {}) {
  const repo = repository(before, {
    fitness: { lighthouse: { serve: '.', ...lighthouse }, samples: { total: 4 } },
    behaviour: { enabled: false },
  });
  git(repo, 'switch', '--create', 'change');
  commit(repo, after);
  git(repo, 'switch', 'main');
  return pawl.succeed('experiment', { repo, ref: 'change' });
}

const metricOf = ({ comparison }, name) => comparison.metrics.find(({ metric }) => metric === name);

test('padding that compresses away is no gain', async () => {
  const page = html('<h1>Shop</h1>', '<link rel="stylesheet" href="site.css">');
  const css = 'h1 { color: navy }';
  const { candidates } = await tryChange(
    { 'index.html': page, 'site.css': `${css}/*${'padding '.repeat(75_000)}*/` },
    { 'site.css': css },
    onlyReported('performance', 'lcpMs', 'tbtMs'),
  );
  expect(candidates).toMatchObject([{ verdict: 'discarded', reason: { code: 'within-noise' } }]);
  expect(metricOf(candidates[0], 'bytes').before).toBeLessThan(5000);
});

test('a page that script paints answers to the size of that script, and the record says how it was throttled', async () => {
  const app = "document.body.innerHTML = '<h1>' + 'Painted by script. '.repeat(20) + '</h1>';";
  const { candidates, baseline } = await tryChange(
    { 'index.html': html('<script type="module" src="app.js"></script>'), 'app.js': `${app}//${noise(600_000)}` },
    { 'app.js': app },
    onlyReported('performance', 'tbtMs'),
  );
  expect(baseline.throttling).toEqual({ '/': 'applied' });
  expect(candidates).toMatchObject([{ verdict: 'kept', comparison: { throttling: { '/': 'applied' } } }]);
  expect(metricOf(candidates[0], 'lcpMs').change).toBeLessThan(-1500);
});

test('a smaller page whose button now blocks is not kept', async () => {
  const page = (handler, more) => html(`<h1>Shop</h1><button onclick="${handler}">Buy</button>${more}`);
  const { candidates, baseline } = await tryChange(
    { 'index.html': page('', `<!--${noise(30_000)}-->`) },
    { 'index.html': page('for (const end = Date.now() + 1500; Date.now() < end; );', '') },
    onlyReported('performance', 'lcpMs', 'tbtMs'),
  );
  expect(baseline.metrics.map(({ metric }) => metric)).not.toContain('inpMs');
  expect(candidates).toMatchObject([{ verdict: 'discarded', reason: { code: 'regression' } }]);
  expect(candidates[0].reason.message).toMatch(/^INP/);
  expect(metricOf(candidates[0], 'inpMs').after).toBeGreaterThanOrEqual(1499);
});

test('recipes are not asked to test a hypothesis', async () => {
  const fitness = { lighthouse: { serve: '.' }, samples: { baseline: 1 } };
  const config = {
    scope: { allow: ['*.html'] },
    fitness,
    agents: { book: { kind: 'recipes' } },
    roles: { builder: ['book'] },
  };
  const repo = repository({ 'index.html': '<h1>Hello</h1>' }, config);
  const record = await pawl.json(['try', '--repo', repo, '--hypothesis', 'A shorter heading paints sooner'], 1);
  expect(record.failure.message).toContain('name a coding agent');
});
