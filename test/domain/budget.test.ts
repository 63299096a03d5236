import { expect, test } from 'vitest';
import { budgetStop } from '../../domain/budget.ts';

test('tokens and cost are budgets too', () => {
  const budget = { iterations: 9, time: 9, tokens: 100, costUsd: 2, target: {} };
  const after = (tokens, costUsd) =>
    budgetStop(budget, { begun: 1, sinceKept: 1, elapsedMs: 1, standing: [], spend: { tokens, costUsd } })?.code;
  expect([after(99, 1.9), after(100, 0), after(0, 2)]).toEqual([undefined, 'tokens', 'cost']);
});
