import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { counter } from '../support/counter.ts';
import { folder } from '../support/files.ts';
import { commit, git } from '../support/pawl.ts';
import { standingPawl } from '../support/standing.ts';

const pawl = standingPawl();
const { api } = pawl;

test('try --ci fails on a proven regression, and on what it cannot judge', async () => {
  const repo = counter();
  const summary = join(folder({ 'summary.md': 'Earlier\n' }), 'summary.md');
  const branches = {
    slower: { 'src/value': '150\n' },
    same: { 'src/note': '' },
    faster: { 'src/value': '50\n' },
    cheating: { 'bench.sh': '' },
  };
  const statuses = {};
  for (const [name, files] of Object.entries(branches)) {
    git(repo, 'switch', '--create', name, 'main');
    commit(repo, files);
    git(repo, 'switch', 'main');
    const env = { ...pawl.env, GITHUB_STEP_SUMMARY: summary };
    statuses[name] = (await pawl.run(['try', '--repo', repo, '--ref', name, '--ci', '--id', name], { env })).exitCode;
  }
  expect(statuses).toEqual({ slower: 1, same: 0, faster: 0, cheating: 3 });
  expect(readFileSync(summary, 'utf8')).toMatch(
    /^Earlier\n## pawl: A proven regression.*ms 100 → 150.*No proven regression.*A proven gain.*could not be judged.*bench\.sh/s,
  );
  expect((await api.record('faster')).approval).toBeUndefined();
});
