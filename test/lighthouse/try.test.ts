import { expect, test } from 'vitest';
import { commit, git, pawlAt, repository } from '../support/pawl.ts';
import { html } from './support.ts';

test('a faster load that shifts the layout by half the screen is discarded', async () => {
  const content = `<main style="height:100vh;background:#eee"><h1>Shop</h1><p>${'Words. '.repeat(100)}</p></main>`;
  const repo = repository(
    { 'index.html': html(content, '<link rel="stylesheet" href="heavy.css">'), 'heavy.css': `/*${' '.repeat(2e6)}*/` },
    { scope: { allow: ['*.html'] }, fitness: { lighthouse: { serve: '.' }, samples: { baseline: 3 } } },
  );
  git(repo, 'switch', '--create', 'faster');
  const shift = `<script>new PerformanceObserver(() => setTimeout(() => { document.body.style.paddingTop = '50vh' }, 100))
    .observe({ type: 'largest-contentful-paint' })</script>`;
  commit(repo, { 'index.html': html(content + shift) });
  git(repo, 'switch', 'main');

  const { bestCommit, candidates } = await pawlAt().json(['try', '--repo', repo, '--ref', 'faster']);

  expect(bestCommit).toBeNull();
  expect(candidates).toMatchObject([{ verdict: 'discarded', reason: { code: 'regression' } }]);
  const metrics = Object.fromEntries(candidates[0].comparison.metrics.map((each) => [each.metric, each]));
  expect(metrics.lcpMs.after).toBeLessThan(metrics.lcpMs.before / 2);
  expect(metrics.cls).toMatchObject({ before: 0, after: expect.closeTo(0.5, 1), status: 'regressed' });
});
