import { posix } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { scopeViolation } from '../../domain/scope.ts';

const seeded = { seed: 2027, numRuns: 300 };

test('the scope passes no link that resolves outside the project', () => {
  const path = (...steps) =>
    fc.array(fc.constantFrom(...steps), { minLength: 1, maxLength: 5 }).map((parts) => parts.join('/'));
  const rules = { objection: () => undefined, maxFiles: 1, maxMegabytes: 1 };
  const passes = (at, linkTarget) => !scopeViolation([{ path: at, kind: 'symlink', linkTarget }], 0, rules);
  expect(passes('a/link', '../b')).toBe(true);
  fc.assert(
    fc.property(path('a', 'b'), path('a', '..', '.', ''), (at, target) => {
      fc.pre(passes(at, target));
      expect(`${posix.resolve('/project', posix.dirname(at), target)}/`).toMatch(/^\/project\//);
    }),
    seeded,
  );
});
