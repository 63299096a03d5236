import { expect, test } from 'vitest';
import { repeatChecks } from '../../../candidates/checks/steadiness.ts';
import { findNewFlake } from '../../../domain/checks/flakes.ts';
import { worker } from '../../platform/checkouts/support.ts';
import { counter, set } from '../../support/counter.ts';
import { folder } from '../../support/files.ts';

test('a check that is as flaky at the start costs no change', async () => {
  const state = folder();
  const checks = [`echo >> ${state}/runs; exit $(($(grep -c '' ${state}/runs) % 2))`];
  const { run, draft } = await (await worker()).begin(counter([], { checks, confinement: { write: [state] } }));
  const { commit } = await draft(set(50));
  expect(await repeatChecks(run, commit, new AbortController().signal)).toEqual({
    notices: [{ code: 'notice', message: expect.stringContaining('may be chance') }],
  });
});

/** A round for each letter: it fails in the test of that name, or passes for a dot. */
const rounds = (letters) =>
  [...letters].map((name) => (name === '.' ? {} : { failure: { message: name, check: 'npm test', tests: [name] } }));

test.each([
  ['a.a.....', '........', undefined],
  ['a.a..a..', '........', 'a'],
  ['a.b..c..', '........', 'a'],
  ['a.a..a.a', '...a....', undefined],
  ['a.b..c.d', '...e....', undefined],
  ['aab.bb..', 'a.a.a...', 'b'],
  ['a.a..a..', 'aaaaaaaa', 'a'],
])('the rounds %s against %s at the start blame %s', (own, start, blamed) => {
  expect(findNewFlake(rounds(own), rounds(start))?.message).toBe(blamed);
});
