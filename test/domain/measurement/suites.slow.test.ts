import { expect, test } from 'vitest';
import { rates, suite } from '../../support/simulation.ts';

const halfFaster = (index) => (index % 2 ? 1 : 0.7);

test('a no-op is kept no more often for having many cases', () => {
  expect(rates(400, suite(20, 0.1)).kept).toBeLessThanOrEqual(0.01);
});

test('forty noisy guards do not veto a gain', () => {
  expect(rates(40, suite(40, 0.1, halfFaster)).kept).toBeGreaterThanOrEqual(0.9);
});

test('one case that is much slower does', () => {
  expect(
    rates(
      40,
      suite(20, 0.05, (index) => (index === 1 ? 1.3 : halfFaster(index))),
    ).kept,
  ).toBe(0);
});
