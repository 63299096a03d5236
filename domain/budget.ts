import { z } from 'zod';

export const Stop = z.object({
  code: z.enum(['iterations', 'time', 'tokens', 'cost', 'target', 'plateau', 'no-ideas', 'no-builder']),
  message: z.string(),
});
export type Stop = z.infer<typeof Stop>;

export interface Budget {
  iterations: number;
  /** In milliseconds. */
  time: number;
  tokens: number;
  costUsd: number;
  /** Absent when the plateau stop is off. */
  plateau?: number;
  target: Record<string, number>;
}

export interface MetricValue {
  metric: string;
  goal: 'min' | 'max';
  value: number;
}

export interface Progress {
  /** Candidates begun. */
  begun: number;
  /** Candidates begun since the last one that was kept, but for those lost to a fault or an outage. */
  sinceKept: number;
  elapsedMs: number;
  spend: { tokens: number; costUsd: number };
  /** The best commit's metrics, one entry a page. */
  standing: MetricValue[];
}

function targetReached(target: Budget['target'], standing: MetricValue[]): boolean {
  const wanted = Object.entries(target);
  const reached = ([name, aim]: [string, number]) => {
    const values = standing.filter(({ metric }) => metric === name);
    return values.length > 0 && values.every(({ goal, value }) => (goal === 'max' ? value >= aim : value <= aim));
  };
  return wanted.length > 0 && wanted.every(reached);
}

/** Why no further candidate may begin, if there is a reason. */
export function budgetStop(budget: Budget, progress: Progress): Stop | undefined {
  const { begun, sinceKept, elapsedMs, spend, standing } = progress;
  const stops: [Stop['code'], boolean, string][] = [
    ['target', targetReached(budget.target, standing), 'The target is reached.'],
    ['iterations', begun >= budget.iterations, `The budget of iterations (${budget.iterations}) is spent.`],
    ['time', elapsedMs >= budget.time, 'The budget of time is spent.'],
    ['tokens', spend.tokens >= budget.tokens, `The budget of tokens (${budget.tokens}) is spent.`],
    ['cost', spend.costUsd >= budget.costUsd, `The budget of cost ($${budget.costUsd}) is spent.`],
    ['plateau', sinceKept >= (budget.plateau ?? Infinity), `A plateau: ${budget.plateau} in a row were not kept.`],
  ];
  const [code, , message] = stops.find(([, applies]) => applies) ?? [];
  return code && message ? { code, message } : undefined;
}
