import type { Reason } from '../reasons.ts';
import { confirm, detectableGain, type Finding } from './confirm.ts';
import { describeAmount, describeChange, metricLabel } from './describe.ts';
import { type Evidence, evidenceOf, marginOf, type Trial } from './evidence.ts';
import { keyOf } from './metrics.ts';
import type { MetricChange } from './results.ts';
import type { Plan, Sample } from './samples.ts';
import { screen } from './screen.ts';
import { changeOf } from './summaries.ts';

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
export function* judge(trial: Trial): Plan<Verdict> {
  const log = [...trial.stored];
  const screening = yield* screen(trial, log);
  if (screening.outcome === 'no-gain') return verdictOf(trial, log);
  if (screening.outcome === 'regressed') return verdictOf(trial, log, screening);
  const failure = yield* confirm(trial, log, screening.metric);
  return verdictOf(trial, log, failure ?? { outcome: 'improved', metric: screening.metric });
}

/** The guards alone, against the commit on which they were best. Gives a reason if one does not hold. */
export function* holdGuards(trial: Trial): Plan<{ reason?: Reason; log: Sample[] }> {
  const log = [...trial.stored];
  const failure = yield* confirm(trial, log);
  return { reason: failure && verdictOf(trial, log, failure).reason, log };
}

function verdictOf(trial: Trial, log: Sample[], finding?: Finding): Verdict {
  const measured = trial.metrics.map((metric) => evidenceOf(metric, log)).filter(({ after }) => after.length > 0);
  const metrics = measured.map((each) =>
    changeOf(each, each.metric === finding?.metric ? STATUS[finding.outcome] : undefined),
  );
  const reason = finding
    ? explain(finding, evidenceOf(finding.metric, log), metrics, trial)
    : explainNoGain(measured, trial);
  return { keep: finding?.outcome === 'improved', reason, metrics, log };
}

function explain({ outcome, metric }: Finding, evidence: Evidence, changes: MetricChange[], trial: Trial): Reason {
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
      return { code: 'within-noise', message: `${change} was not confirmed in ${pairs}; ${reach(evidence, trial)}` };
  }
}

function explainNoGain(measured: Evidence[], trial: Trial): Reason {
  const first = measured.find(({ metric }) => metric.role === 'goal');
  const detail = first ? `: ${describeChange(changeOf(first))}; ${reach(first, trial)}` : '';
  return { code: 'within-noise', message: `No goal improved beyond its tolerance${detail}` };
}

function reach(evidence: Evidence, { maxPairs }: Trial): string {
  const amount = describeAmount(evidence.metric, detectableGain(evidence, maxPairs));
  return `a gain of more than ${amount} in ${metricLabel(evidence.metric)} could have been seen`;
}
