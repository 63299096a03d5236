import type { Reason } from '../reasons.ts';
import { confirm, detectableGain, type Finding } from './confirm.ts';
import { describeAmount, describeChange, metricLabel } from './describe.ts';
import { type Contest, type Evidence, evidenceOf, marginOf } from './evidence.ts';
import { keyOf } from './metrics.ts';
import type { MetricChange } from './results.ts';
import type { Plan, Sample } from './samples.ts';
import { screen } from './screen.ts';
import { changeOf } from './summaries.ts';
import { findContradiction, findForgery } from './trust.ts';

interface Verdict {
  keep: boolean;
  reason: Reason;
  metrics: MetricChange[];
  /** The samples that still describe the two sides: those taken, and the stored ones unless they proved stale. */
  log: Sample[];
}

const STATUS = {
  improved: 'improved',
  unconfirmed: 'undecided',
  regressed: 'regressed',
  unproven: 'undecided',
} as const;

/** Keeps a candidate only if one goal improves beyond its tolerance and no guard falls beyond its margin. */
export function* judge(contest: Contest): Plan<Verdict> {
  const log = [...contest.stored];
  const screening = yield* screen(contest, log);
  const disbelieved = (message: string): Verdict => ({
    ...verdictOf(contest, log),
    reason: { code: 'tampering', message },
  });
  const forgery = findForgery(contest.metrics, log);
  if (forgery) return disbelieved(forgery);
  if (screening.outcome === 'no-gain') return verdictOf(contest, log);
  if (screening.outcome === 'regressed') return verdictOf(contest, log, screening);
  const failure = yield* confirm(contest, log, screening.metric);
  if (failure) return verdictOf(contest, log, failure);
  const doubt = findForgery(contest.metrics, log) ?? findContradiction(screening.metric, contest.metrics, log);
  return doubt ? disbelieved(doubt) : verdictOf(contest, log, { outcome: 'improved', metric: screening.metric });
}

/** The guards alone, against the commit on which they were best. Gives a reason if one does not hold. */
export function* holdGuards(contest: Contest): Plan<{ reason?: Reason; log: Sample[] }> {
  const log = [...contest.stored];
  const failure = yield* confirm(contest, log);
  return { reason: failure && verdictOf(contest, log, failure).reason, log };
}

function verdictOf(contest: Contest, log: Sample[], finding?: Finding): Verdict {
  const measured = contest.metrics.map((metric) => evidenceOf(metric, log)).filter(({ after }) => after.length > 0);
  const metrics = measured.map((each) =>
    changeOf(each, each.metric === finding?.metric ? STATUS[finding.outcome] : undefined),
  );
  const reason = finding
    ? explain(finding, evidenceOf(finding.metric, log), metrics, contest)
    : explainNoGain(measured, contest);
  return { keep: finding?.outcome === 'improved', reason, metrics, log };
}

function explain({ outcome, metric }: Finding, evidence: Evidence, changes: MetricChange[], contest: Contest): Reason {
  const change = describeChange(changeOf(evidence));
  const margin = `its margin of ${describeAmount(metric, marginOf(evidence, outcome === 'unproven'))}`;
  const pairs = `${evidence.paired.after.length} fresh pairs`;
  switch (outcome) {
    case 'improved': {
      // One change moves many metrics; the first that moved is the one that users know best.
      const first = changes.find(({ status }) => status === 'improved');
      const also = first && keyOf(first) !== keyOf(metric) ? `${describeChange(first)}; ` : '';
      return { code: 'improved', message: also + change };
    }
    case 'regressed':
      return { code: 'regression', message: `${change} is a loss beyond ${margin}` };
    case 'unproven':
      return { code: 'regression', message: `${change} was not shown to be within ${margin} in ${pairs}` };
    case 'unconfirmed':
      return { code: 'within-noise', message: `${change} was not confirmed in ${pairs}; ${reach(evidence, contest)}` };
  }
}

function explainNoGain(measured: Evidence[], contest: Contest): Reason {
  const first = measured.find(({ metric }) => metric.role === 'goal');
  const detail = first ? `: ${describeChange(changeOf(first))}; ${reach(first, contest)}` : '';
  return { code: 'within-noise', message: `No goal improved beyond its tolerance${detail}` };
}

function reach(evidence: Evidence, { maxPairs }: Contest): string {
  const amount = describeAmount(evidence.metric, detectableGain(evidence, maxPairs));
  return `a gain of more than ${amount} in ${metricLabel(evidence.metric)} could have been seen`;
}
