import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { casesOf } from '../../../../targets/code/equivalence/cases.ts';
import { changedLiterals, deriveCases } from '../../../../targets/code/equivalence/derive.ts';
import { findDifference } from '../../../../targets/code/equivalence/difference.ts';
import { doubtAbout } from '../../../../targets/code/equivalence/timing.ts';
import { createRandom, stepsUsedBy } from '../../../../targets/code/equivalence/values.ts';

const call = (name, ...args) => ({ name, callee: { kind: 'export', text: 'index.js', path: [name] }, args });
const method = (step, name, ...args) => ({ name, method: name, callee: { kind: 'result', step, path: [] }, args });
const object = (fields, kind = 'object') => ({ kind, fields });
const unnamed = (value) => ({ kind: 'unnamed', items: [value] });
const returns = (value) => ({ value });
const throws = (message, text?) => ({
  value: { ...object({ name: 'TypeError', message }, 'error'), text },
  isThrown: true,
});

function severity(originals, candidate, { validity = undefined, isTyped = false } = {}) {
  const trial = { calls: [call('f', 1)], changed: validity && { step: 0, validity } };
  return findDifference(
    trial,
    originals.map((outcome) => [outcome]),
    [candidate],
    isTyped,
  )?.severity;
}

describe('what counts as a difference', () => {
  test.each([
    ['the last bits of a float', 0.1 + 0.2, 0.3, undefined],
    ['the sixth digit of a float', 0.300001, 0.3, 'broken'],
    ['a large whole number that is off by one', 1e15, 1e15 + 1, 'broken'],
    ['the order of keys', object({ a: 1, b: 2 }), object({ b: 2, a: 1 }), undefined],
    ['a new field in plain data', object({ a: 1 }), object({ a: 1, b: 2 }), 'broken'],
    ['plain data that has become an instance', object({ a: 1 }), object({ a: 1 }, 'instance'), 'broken'],
    ['a new field in an instance', object({ a: 1 }, 'instance'), object({ a: 1, b: 2 }, 'instance'), undefined],
    ['a field that callers read', object({ a: 1 }, 'instance'), object({ a: 2 }, 'instance'), 'broken'],
    [
      'a field that none names',
      object({ a: unnamed(1) }, 'instance'),
      object({ a: unnamed(2) }, 'instance'),
      'unverified',
    ],
    ['the loss of such a field', object({ a: unnamed(1) }, 'instance'), object({}, 'instance'), undefined],
  ])('%s', (_, before, after, expected) => {
    expect(severity([returns(before)], returns(after))).toBe(expected);
  });

  test('only the part that the original varies is masked', () => {
    const originals = [1, 2].map((id) => returns(object({ id, name: 'a' })));
    expect(severity(originals, returns(object({ id: 3, name: 'a' })))).toBeUndefined();
    expect(severity(originals, returns(object({ id: 3, name: 'b' })))).toBe('broken');
    expect(severity(originals, returns(object({ id: null, name: 'a' })))).toBe('broken');
  });

  test("the library's own messages count, and the language's do not", () => {
    expect(severity([throws('Invalid: bad')], throws('Invalid: null'))).toBe('broken');
    expect(severity([throws('a.map is not a function', 'accidental')], throws('b is not iterable'))).toBeUndefined();
  });

  test('an input of a wrong type counts only if the original rejects it in its own words', () => {
    expect(severity([returns('1')], returns(''), { validity: 'wrong' })).toBeUndefined();
    expect(
      severity([throws('x.trim is not a function', 'accidental')], returns(''), { validity: 'wrong' }),
    ).toBeUndefined();
    expect(severity([throws('needs a string')], returns(''), { validity: 'wrong' })).toBe('broken');
  });

  test('an answer for null counts, unless types forbid it', () => {
    expect(severity([returns('')], throws('no'), { validity: 'missing' })).toBe('broken');
    expect(severity([returns('')], throws('no'), { validity: 'missing', isTyped: true })).toBeUndefined();
  });
});

describe('a gain on unseen inputs', () => {
  const times = (repeated, unseen, read = unseen) => ({ repeated, unseen, read });
  test.each([
    ['a better algorithm', times(10, 10), times(3, 3), undefined],
    ['a cache', times(10, 10), times(0.2, 11), 'only on repeated inputs'],
    ['a cache beside a far better algorithm', times(10, 10), times(0.5, 1), undefined],
    ["a small gain beside the original's own cache", times(1, 10), times(0.7, 9.7), undefined],
    ['work that is put off', times(10, 10, 11), times(1, 1, 12), 'nobody reads'],
  ])('%s', (_, before, after, doubt) => {
    expect(doubtAbout(before, after)).toEqual(doubt && expect.stringContaining(doubt));
  });
});

test('a case holds the calls on one object, and equal cases are one', () => {
  const calls = [
    call('make', 'a'),
    call('make', 'b'),
    method(0, 'add', 1),
    call('f', 1),
    call('f', 1),
    method(1, 'add', 2),
  ];
  expect(casesOf([calls]).toSorted((a, b) => JSON.stringify(a).localeCompare(JSON.stringify(b)))).toEqual([
    [call('f', 1)],
    [call('make', 'a'), method(0, 'add', 1)],
    [call('make', 'b'), method(0, 'add', 2)],
  ]);
});

test('derived cases follow from the seed, and refer only to earlier calls', () => {
  const literals = changedLiterals('if (a) {', "if (a.length > 0x200 && a !== 'magic') {");
  expect(literals).toMatchObject({ numbers: [512], texts: expect.arrayContaining(['magic']) });
  const data = fc.oneof(
    fc.string(),
    fc.integer(),
    fc.array(fc.integer()),
    fc.dictionary(fc.string(), fc.string()).map((each) => object(each)),
  );
  const property = fc.property(data, fc.nat(), (value, seed) => {
    const recorded = [{ calls: [call('make', value), method(0, 'use', value)] }];
    const derive = () =>
      deriveCases(recorded, new Set(), { random: createRandom(seed), language: 'node', ...literals });
    const cases = derive();
    expect(JSON.stringify(derive()) === JSON.stringify(cases)).toBe(true);
    expect(
      cases.every(({ calls }) => calls.every((each, step) => stepsUsedBy(each).every((used) => used < step))),
    ).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 4 });
});
