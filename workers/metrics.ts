import type { MetricMeter } from '@temporalio/common';
import type { Candidate } from '../domain/candidate.ts';
import { NO_SPEND, type Spend } from '../domain/usage.ts';
import { PULSE } from './health.ts';

/** Configs name agents freely, and each name is a time series. */
const MOST_AGENTS = 50;

export type Metrics = ReturnType<typeof createMetrics>;

/** pawl's own metrics. The SDK's counters hold whole numbers, so cost is in millionths of a dollar. */
export function createMetrics(meter: MetricMeter) {
  const counter = (name: string, description: string) => meter.createCounter(`pawl_${name}_total`, '', description);
  const steps = counter('steps', 'Attempts at a step, by how they ended');
  const verdicts = counter('verdicts', 'Candidates, by verdict and reason');
  const amounts = [
    [counter('agent_calls', 'Calls of an agent'), ({ calls }: Spend) => calls],
    [counter('agent_tokens', 'Tokens that an agent reported'), ({ tokens }: Spend) => tokens],
    [counter('agent_cost_microusd', 'Cost that an agent reported'), ({ costUsd }: Spend) => costUsd * 1e6],
  ] as const;
  const pulse = meter.createGauge(PULSE, 'int', '', 'When Temporal last answered this worker');
  const agents = new Set<string>();

  return {
    step: (labels: { step: string; queue: string; outcome: string }) => steps.add(1, labels),
    verdict: ({ verdict, reason }: Candidate) => verdicts.add(1, { verdict, reason: reason.code }),
    /** Takes two running totals of one agent. */
    spent(name: string, now: Spend, before = NO_SPEND) {
      if (agents.size < MOST_AGENTS) agents.add(name);
      const agent = agents.has(name) ? name : '(other)';
      for (const [total, of] of amounts)
        total.add(Math.max(0, Math.round(of(now)) - Math.round(of(before))), { agent });
    },
    pulse: () => pulse.set(Math.floor(Date.now() / 1000)),
  };
}
