import { describeChange } from './measurement/describe.ts';
import type { MetricChange } from './measurement/results.ts';
import type { Reason } from './reasons.ts';
import type { RunStatus } from './record.ts';

export function describeCounts(counts: RunStatus['counts']): string {
  const some = Object.entries(counts).filter(([, amount]) => amount > 0);
  return some.map(([verdict, amount]) => `${amount} ${verdict}`).join(', ');
}

/** Of a run that has no result yet. */
export const describePhase = ({ phase, failure }: RunStatus) => (failure ? 'held' : phase);

/** Where a run stands, in one line: `improved, waiting · 2 kept, 5 discarded`. */
export function describeStatus(status: RunStatus): string {
  const { outcome, approval, counts } = status;
  const state =
    outcome === 'running'
      ? describePhase(status)
      : [outcome, approval?.mute ? 'muted' : approval?.state].filter(Boolean).join(', ');
  return [state, describeCounts(counts)].filter(Boolean).join(' · ');
}

/** The guards that a total shows to have fallen beyond their margins. */
export const lostGuards = (total: MetricChange[]) =>
  total.filter(({ status, margin }) => status === 'regressed' && margin !== null);

/** The guards that were lost from the start to the best commit, the first thing that got better, and what else got worse. */
export function describeGain(total: MetricChange[]): string {
  const lost = lostGuards(total);
  const gain = total.find(({ status }) => status === 'improved');
  const worse = total.filter((metric) => metric.status === 'regressed' && !lost.includes(metric));
  return [
    ...lost.map((loss) => `worse than the start: ${describeChange(loss)}`),
    gain ? describeChange(gain) : 'the final measurement shows no gain',
    ...worse.map((loss) => `but ${describeChange(loss)}`),
  ].join('; ');
}

/** What changes in the status of a run that fails or, without a failure, is cancelled. */
export function endedEarly({ outcome, approval }: RunStatus, failure?: Reason) {
  const ifCancelled = outcome === 'running' ? 'cancelled' : outcome;
  return {
    phase: 'finished',
    outcome: failure ? 'failed' : ifCancelled,
    approval: approval?.state === 'waiting' ? { ...approval, state: 'withdrawn' } : approval,
    failure,
  } satisfies Partial<RunStatus>;
}
