import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { runIdOf } from '../../domain/inputs.ts';
import { git } from '../support/pawl.ts';

test('any workflow id gives a name that git takes for a branch', () => {
  const ids = fc
    .array(fc.constantFrom('.', '..', '/', '-', '.lock', ':', '@{', ' ', 'ü', 'a'), { minLength: 1 })
    .map((parts) => parts.join(''));
  fc.assert(
    fc.property(ids, (id) => {
      expect(git('/', 'check-ref-format', '--normalize', `refs/heads/pawl/${runIdOf(id)}`).split('/')).toHaveLength(4);
    }),
    { seed: 2027, numRuns: 60 },
  );
});
