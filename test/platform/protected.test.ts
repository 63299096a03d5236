import { posix } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { scriptsRunBy } from '../../candidates/scope/scripts.ts';
import { ConfigFile } from '../../config/schema.ts';
import { decide, repeats } from '../../domain/approval.ts';
import { budgetStop } from '../../domain/budget.ts';
import { runIdOf } from '../../domain/inputs.ts';
import { scopeViolation } from '../../domain/scope.ts';
import { printable } from '../../domain/text.ts';
import { scopeMatcher } from '../../platform/protected.ts';
import { fenced, plain } from '../../report/text.ts';
import { git } from '../support/pawl.ts';

const seeded = { seed: 2027, numRuns: 300 };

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

  test('knows the scripts that checks run from the files that they only read', () => {
    const lines = [
      'node bench.js src/sort.js',
      'node --check src/app.js',
      'CI=1 ./ci/all.sh | grep ok out.txt',
      'npm run -s size',
    ];
    expect(scriptsRunBy(['cd tools && node measure', 'python3 -m perf.run'], {})).toEqual(
      expect.arrayContaining(['tools/measure.js', 'perf/run.py']),
    );
    expect(scriptsRunBy(lines, { size: 'sh size.sh && npm run size' })).toEqual([
      'bench.js',
      'ci/all.sh',
      'package.json',
      'size.sh',
    ]);
  });

  test('passes no link that resolves outside the project', () => {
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
});

test('no payload makes a decision throw, count early or count twice', () => {
  const waiting = { state: 'waiting', subject: 'abcdef0123', title: '', expiresAt: 'soon' };
  const payload = fc.oneof(fc.anything(), fc.record({ apply: fc.anything(), by: fc.string() }, { requiredKeys: [] }));
  fc.assert(
    fc.property(fc.constantFrom('approve', 'reject'), payload, (action, sent) => {
      expect(decide(undefined, action, sent, 'now').accepted).toBe(false);
      expect(decide(waiting, action, sent, 'too late').accepted).toBe(false);
      const first = decide(waiting, action, sent, 'now');
      if (!first.accepted) return;
      expect(first.approval.apply).toBe(action === 'approve' && sent?.apply === true);
      expect(decide(first.approval, 'approve', {}, 'now').accepted).toBe(false);
      expect(repeats(first.approval, action, sent)).toBe(true);
      expect(repeats(first.approval, 'approve', { apply: true })).toBe(first.approval.apply);
      expect(repeats(first.approval, 'reject', {})).toBe(action === 'reject');
    }),
    seeded,
  );
});

test('tokens and cost are budgets too', () => {
  const budget = { iterations: 9, time: 9, tokens: 100, costUsd: 2, target: {} };
  const after = (tokens, costUsd) =>
    budgetStop(budget, { begun: 1, sinceKept: 1, elapsedMs: 1, standing: [], spend: { tokens, costUsd } })?.code;
  expect([after(99, 1.9), after(100, 0), after(0, 2)]).toEqual([undefined, 'tokens', 'cost']);
});

test('any workflow id gives a name that git takes for a branch', () => {
  const ids = fc
    .array(fc.constantFrom('.', '..', '/', '-', '.lock', ':', '@{', ' ', 'ü', 'a'), { minLength: 1 })
    .map((parts) => parts.join(''));
  fc.assert(
    fc.property(ids, (id) => {
      expect(git('/', 'check-ref-format', '--normalize', `refs/heads/pawl/${runIdOf(id)}`).split('/')).toHaveLength(4);
    }),
    { ...seeded, numRuns: 60 },
  );
});

test("an agent's text stays text in a terminal and in Markdown", () => {
  expect(printable('a\x1b[2J\x9b\r\u202eb\n')).toBe('a[2Jb\n');
  expect(plain('<img src=x>\n| [a](https://b) @all')).toBe('\\<img src=x\\> \\| \\[a\\](https\\://b) \\@&#8203;all');
  expect(fenced('````\n# out')).toBe('`````\n````\n# out\n`````');
});
