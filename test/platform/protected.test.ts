import { describe, expect, test } from 'vitest';
import { ConfigFile } from '../../config/schema.ts';
import { scopeMatcher } from '../../platform/protected.ts';

describe('the scope', () => {
  const allows = (scope) => scopeMatcher({ ...ConfigFile.parse({ scope }), judges: { scripts: ['run.js'] } });

  test.each([
    'pawl.yaml',
    'PAWL.yaml',
    'run.js',
    'package-lock.json',
    'a/yarn.lock',
    '.github/workflows/ci.yml',
    'Tests/a.js',
    'src/a.test.ts',
    'src/testUtils.ts',
    'test-helpers/assert.js',
    'src/render.js.snap',
    'bench/data.json',
    '../sibling',
    'a/node_modules/b',
  ])('protects %s from any glob', (path) => expect(allows({ allow: ['**', '*.*'] })(path)).toBe(false));

  test('opens a protected file only when it is named, and the config never', () => {
    const allowed = allows({
      allow: ['src', 'run.js', 'pawl.yaml', 'tests/**'],
      deny: ['./src/vendor/'],
      unprotect: ['tests/fixtures'],
    });
    const paths = [
      'src/.hidden',
      'src/vendor/a.js',
      'run.js',
      'pawl.yaml',
      'tests/a.js',
      'tests/fixtures/a.js',
      'other',
    ];
    expect(paths.filter(allowed)).toEqual(['src/.hidden', 'run.js', 'tests/fixtures/a.js']);
  });
});
