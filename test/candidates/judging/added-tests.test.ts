import { expect, test } from 'vitest';
import { runProof } from '../../../candidates/judging/proof.ts';
import { worker } from '../../platform/checkouts/support.ts';
import { repository } from '../../support/pawl.ts';

test("a fusion's winner may add a test, unless the proof passes only with it", async () => {
  const repo = repository(
    { 'src/state': 'broken\n', 'test/1.sh': 'grep -q mended src/state\n' },
    { fusion: { test: 'for file in test/*; do . ./$file || exit 1; done' } },
  );
  const { run, draft } = await (await worker()).begin(repo);
  const prove = async (edit) =>
    runProof({ run, signal: new AbortController().signal }, (await draft(edit)).commit, 'test');
  expect(await prove('echo mended > src/state; echo "test -s src/state" > test/2.sh')).toEqual({ changed: [] });
  expect(await prove('echo "exit 0" > test/0.sh')).toEqual({ changed: ['test/0.sh'] });
});
