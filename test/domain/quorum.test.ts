import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { sameModel } from '../../domain/quorum/models.ts';
import { tally } from '../../domain/quorum/rule.ts';
import { standsIn } from '../../domain/quorum/votes.ts';

const cite = (line) => ({ path: 'a.js', line, quote: 'code' });
const vote = (reviewer, lens, verdict = 'accept', rest = {}) => ({
  reviewer,
  lens,
  verdict,
  reason: '',
  evidence: [cite(1)],
  falseEvidence: [],
  byAuthor: false,
  ...rest,
});
const [a, b] = [vote('a', 'spec'), vote('b', 'security')];

describe('the rule', () => {
  test.each([
    ['two lenses agree', [a, b], 'accepted', 'agreed'],
    ['two lenses reject', [vote('a', 'spec', 'reject'), vote('b', 'tests', 'reject')], 'rejected', 'agreed'],
    ['an abstention is no dissent', [a, b, vote('c', 'tests', 'abstain')], 'accepted', 'agreed'],
    ['no votes', [], 'escalated', 'too-few'],
    ['a missing reply', [a, vote('b', 'security', null)], 'escalated', 'too-few'],
    ['the author', [a, { ...b, byAuthor: true }], 'escalated', 'too-few'],
    ['one name in two spellings', [a, vote('A', 'security')], 'escalated', 'duplicates'],
    [
      'one model under two names',
      [
        { ...a, model: 'm-1' },
        { ...b, model: 'm-1' },
      ],
      'escalated',
      'duplicates',
    ],
    ['no evidence', [a, { ...b, evidence: [] }], 'escalated', 'missing-evidence'],
    ['one lens', [a, vote('b', 'Spec')], 'escalated', 'one-lens'],
    ['a second lens by voting twice', [a, vote('b', 'spec'), vote('a', 'tests')], 'escalated', 'one-lens'],
    ['dissent without evidence', [a, b, vote('c', 'tests', 'reject', { evidence: [] })], 'escalated', 'contradiction'],
    ['a reviewer on both sides', [a, b, vote('a', 'spec', 'reject')], 'escalated', 'conflicting-votes'],
  ])('%s', (_, ballots, outcome, ground) => expect(tally(ballots, 2)).toMatchObject({ outcome, ground }));

  test('a larger quorum needs more reviewers', () => {
    expect(tally([a, b], 3).ground).toBe('too-few');
    expect(tally([a, b, vote('c', 'spec')], 3).outcome).toBe('accepted');
  });

  test('counts families and shared evidence', () => {
    const ballots = [{ ...a, family: 'x' }, { ...b, family: 'X', evidence: [cite(1), cite(2)] }, vote('c', 'tests')];
    expect(tally(ballots, 2).independence).toEqual({
      voices: 3,
      families: ['x'],
      ofUnknownFamily: 1,
      citedLines: 2,
      sharedLines: 1,
    });
  });
});

describe('for any votes', () => {
  const often = (usual, ...rare) => fc.constantFrom(...Array(6).fill(usual), ...rare);
  const ballot = fc.record({
    reviewer: fc.constantFrom('a', 'A', 'b', 'c', 'd', 'e'),
    lens: fc.constantFrom('spec', 'security', 'tests'),
    model: often(undefined, 'm-1', 'm-2'),
    family: often(undefined, 'x', 'y'),
    verdict: often('accept', 'reject', 'abstain', null),
    evidence: fc.array(fc.integer({ min: 1, max: 3 }).map(cite), { maxLength: 2 }),
    byAuthor: fc.nat(15).map((n) => n === 7),
  });
  const ballots = fc.array(ballot, { minLength: 1, maxLength: 6 });
  const holds = (...parts) => fc.assert(fc.property(...parts), { seed: 1, numRuns: 2000 });

  test('the samples reach every ground', async () => {
    expect(
      new Set((await fc.sample(ballots, { seed: 1, numRuns: 2000 })).map((all) => tally(all, 2).ground)).size,
    ).toBe(7);
  });

  test('order does not matter', () =>
    holds(
      ballots.chain((all) => fc.tuple(fc.constant(all), fc.shuffledSubarray(all, { minLength: all.length }))),
      ([all, shuffled]) => void expect(tally(shuffled, 2)).toEqual(tally(all, 2)),
    ));

  test('a duplicate changes nothing', () =>
    holds(ballots, fc.nat(), (all, pick) => {
      const { outcome, independence } = tally(all, 2);
      expect(tally([...all, all[pick % all.length]], 2)).toMatchObject({ outcome, independence });
    }));

  test('removing evidence never yields an accept', () =>
    holds(ballots, fc.array(fc.boolean(), { minLength: 12 }), (all, keep) => {
      const less = all.map((one, i) => ({ ...one, evidence: one.evidence.filter((_, j) => keep[2 * i + j]) }));
      return tally(all, 2).outcome === 'accepted' || tally(less, 2).outcome !== 'accepted';
    }));
});

test.each([
  [1, 'const a = 1;', true],
  [2, 'return  a + b', true],
  [2, 'a + b;\n}', true],
  [1, 'return a + b;', false],
  [2, 'return a - b;', false],
  [2, 'a', false],
  [3, '}', false],
  [4, ' ', false],
  [99, 'const a', false],
])('line %i holds %j: %s', (line, quote, expected) => {
  expect(standsIn('\uFEFFconst a = 1;\r\n\treturn a + b;\r\n}\r\n')({ path: 'a.js', line, quote })).toBe(expected);
});

test.each([
  [{ kind: 'codex', model: 'gpt-4.1' }, { kind: 'api', model: 'openai/GPT-4.1-2025-04-14' }, true],
  [{ kind: 'claude', model: 'sonnet' }, { kind: 'api', model: 'us.anthropic.claude-sonnet-4-5-20250929-v1:0' }, true],
  [{ kind: 'codex' }, { kind: 'api', model: 'gpt-5', family: 'openai' }, true],
  [{ kind: 'command', run: './a.sh' }, { kind: 'command', run: 'sh  a.sh', family: 'other' }, true],
  [{ kind: 'command', run: 'gemini', model: 'g-2' }, { kind: 'api', model: 'google/g-2:free' }, true],
  [{ kind: 'api', model: 'claude-x-1' }, { kind: 'api', model: 'bedrock/us.anthropic.claude-x-1-v1:0' }, true],
  [{ kind: 'codex' }, { kind: 'api', protocol: 'openai', model: 'gpt-5' }, true],
  [{ kind: 'codex', model: 'gpt-5' }, { kind: 'codex', model: 'gpt-5-mini' }, false],
  [{ kind: 'api', model: 'qwen3:8b' }, { kind: 'api', model: 'qwen3:32b' }, false],
  [{ kind: 'codex' }, { kind: 'claude' }, false],
  [{ kind: 'command', run: './a.sh 1' }, { kind: 'command', run: './a.sh 2' }, false],
])('%j and %j are one model: %s', (one, other, expected) => {
  expect([sameModel(one, other), sameModel(other, one)]).toEqual([expected, expected]);
});
