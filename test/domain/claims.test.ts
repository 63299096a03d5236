import { expect, test } from 'vitest';
import { undecidedWork } from '../../domain/claims.ts';

test('what is left to take is the end of the kept line, and never a lapsed proposal or a rejection', () => {
  const kept = (base, commit) => ({ verdict: 'kept', change: { base, commit } });
  const candidates = [kept('a', 'b'), kept('start', 'a'), { verdict: 'discarded', change: { base: 'b', commit: 'c' } }];
  const run = { workflow: 'evolve', outcome: 'failed', startCommit: 'start', bestCommit: 'a', counts: {}, candidates };
  expect(undecidedWork(run).subject).toBe('b');
  for (const other of [
    { bestCommit: null, candidates: [] },
    { outcome: 'improved' },
    { approval: { state: 'rejected' } },
    { workflow: 'proposal', approval: { state: 'withdrawn' } },
  ])
    expect(undecidedWork({ ...run, ...other })).toBeUndefined();
});
