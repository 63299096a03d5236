import { z } from 'zod';
import { sum } from './lists.ts';
import { count } from './text.ts';

/** What one or more agent calls used. Null is unknown, which is not zero. */
export const Usage = z.object({ tokens: z.number().nullable(), costUsd: z.number().nullable() });
export type Usage = z.infer<typeof Usage>;

export const UNKNOWN_USAGE: Usage = { tokens: null, costUsd: null };

/** A running total: the known amounts, and how many calls reported none. */
export const Spend = z.object({
  calls: z.int(),
  tokens: z.number(),
  costUsd: z.number(),
  callsWithoutTokens: z.int(),
  callsWithoutCost: z.int(),
});
export type Spend = z.infer<typeof Spend>;

export const NO_SPEND: Spend = { calls: 0, tokens: 0, costUsd: 0, callsWithoutTokens: 0, callsWithoutCost: 0 };

export const addUsage = (spend: Spend, { tokens, costUsd }: Usage): Spend => ({
  calls: spend.calls + 1,
  tokens: spend.tokens + (tokens ?? 0),
  costUsd: spend.costUsd + (costUsd ?? 0),
  callsWithoutTokens: spend.callsWithoutTokens + Number(tokens === null),
  callsWithoutCost: spend.callsWithoutCost + Number(costUsd === null),
});

/** The known amounts of all agents together. */
export function totalSpend(byAgent: Record<string, Spend>) {
  const total = (key: 'tokens' | 'costUsd') => sum(Object.values(byAgent).map((spend) => spend[key]));
  return { tokens: total('tokens'), costUsd: total('costUsd') };
}

export function describeSpend({ calls, tokens, costUsd, callsWithoutTokens, callsWithoutCost }: Spend): string {
  function amount(known: string, what: string, callsWithout: number) {
    if (callsWithout === 0) return known;
    return callsWithout === calls ? `${what} unknown` : `at least ${known}`;
  }
  const cost = amount(`$${costUsd.toFixed(2)}`, 'cost', callsWithoutCost);
  return `${count(calls, 'call')}, ${amount(`${tokens} tokens`, 'tokens', callsWithoutTokens)}, ${cost}`;
}
