import { expect, test } from 'vitest';
import { counter } from '../../../support/counter.ts';
import { git, repository } from '../../../support/pawl.ts';
import { standingPawl } from '../../../support/standing.ts';
import { noise } from '../support.ts';

const pawl = standingPawl();

const padding = () => noise(10_000);
const PAGE = `<!doctype html><html lang="en"><title>Shop</title>
<style>.dialog { --theme: "${padding()}" }</style>
<h1>Shop</h1>
<p data-legal="${padding()}">Returns are free.</p>
`;

/** Deletes a paragraph, then a style rule. Asked for a repair, it repeats what it was told and gives up. */
const AGENT = `#!/bin/sh
if grep -o 'Text is no longer visible: "Returns are free."' >&2; then exit 1; fi
if [ "$PAWL_CANDIDATE" = 1 ]; then line=data-legal; else line=dialog; fi
grep -v "$line" site/index.html > page && mv page site/index.html
`;

test('evolve discards a broken candidate after asking for a repair, and holds an unverified one for approval', async () => {
  const noisy = ['performance', 'accessibility', 'best-practices', 'seo', 'lcpMs', 'tbtMs', 'cls'];
  const metrics = Object.fromEntries(noisy.map((name) => [name, { role: 'report' }]));
  const repo = repository(
    { 'site/index.html': PAGE, 'agent.sh': AGENT },
    {
      scope: { allow: ['site/**'] },
      fitness: { lighthouse: { serve: 'site', metrics }, samples: { baseline: 2 } },
      agents: { mine: { kind: 'command', run: './agent.sh' } },
      roles: { builder: ['mine'] },
    },
  );

  const { bestCommit, candidates, events } = await pawl.succeed('evolve', { repo, iterations: 2 });

  expect(bestCommit).toBeNull();
  expect(candidates).toMatchObject([
    { verdict: 'discarded', reason: { code: 'behaviour', message: expect.stringContaining('Returns are free.') } },
    { verdict: 'escalated', reason: { code: 'unverified', message: expect.stringContaining('.dialog') } },
  ]);
  expect(events.map(({ message }) => message)).toContainEqual(
    expect.stringMatching(/repair failed.*Returns are free/s),
  );

  const approval = await pawl.run(['approve', candidates[1].escalation, '--apply']);
  expect(approval.exitCode, approval.stderr).toBe(0);
  const branch = git(repo, 'branch', '--list', '--format=%(refname)', 'pawl/*');
  expect(git(repo, 'show', `${branch}:site/index.html`)).toMatch(/^(?!.*dialog).*Returns are free/s);
});

test('a journey that is not there ends the run before a builder is called', async () => {
  const repo = counter([], { fitness: { lighthouse: { serve: 'src' } }, behaviour: { journeys: 'jorney.js' } });
  const record = await pawl.json(['evolve', '--repo', repo], 2);
  expect(record).toMatchObject({ candidates: [], failure: { message: expect.stringContaining('jorney.js') } });
});
