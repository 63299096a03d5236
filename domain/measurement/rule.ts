import type { Reason } from '../reasons.ts';
import { confirm, detectableGain, type Finding } from './confirm.ts';
import { describeAmount, describeChange, metricLabel } from './describe.ts';
import { type Evidence, evidenceOf, marginOf, type Trial } from './evidence.ts';
import { keyOf } from './metrics.ts';
import type { MetricChange } from './results.ts';
import type { Plan, Sample } from './samples.ts';
import { screen } from './screen.ts';
import { changeOf } from './summaries.ts';

export interface Verdict {
  keep: boolean;
  reason: Reason;
  metrics: MetricChange[];
  /** `Trial.behind` for the candidate, should it become the incumbent. */
  behind: Trial['behind'];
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
  let finding: Finding | undefined;
  if (screening.outcome === 'promising') finding = yield* confirm(trial, screening.metric, log);
  if (screening.outcome === 'regressed') finding = screening;

  const measured = trial.metrics.map((metric) => evidenceOf(metric, log, trial)).filter(({ after }) => after.length);
  const metrics = measured.map((each) =>
    changeOf(each, each.metric === finding?.metric ? STATUS[finding.outcome] : undefined),
  );
  const behind = measured.map((each) => [keyOf(each.metric), Math.max(0, each.behind - each.gain)]);
  return {
    keep: finding?.outcome === 'improved',
    reason: finding
      ? explain(finding, evidenceOf(finding.metric, log, trial), metrics, trial)
      : explainNoGain(measured, trial),
    metrics,
    behind: { ...trial.behind, ...Object.fromEntries(behind) },
    log,
  };
}

function explain({ outcome, metric }: Finding, evidence: Evidence, changes: MetricChange[], trial: Trial): Reason {
  const change = describeChange(changeOf(evidence));
  const margin = `its margin of ${describeAmount(metric, marginOf(evidence, outcome === 'unproven'))}`;
  const debt = evidence.behind ? `, counting ${describeAmount(metric, evidence.behind)} lost since its best value` : '';
  const pairs = `${evidence.paired.after.length} fresh pairs`;
  switch (outcome) {
    case 'improved': {
      // One change moves many metrics; the first that moved is the one that users know best.
      const first = changes.find(({ status }) => status === 'improved');
      const also = first && keyOf(first) !== keyOf(metric) ? `${describeChange(first)}; ` : '';
      return { code: 'improved', message: also + change };
    }
    case 'regressed':
      return { code: 'regression', message: `${change} is a loss beyond ${margin}${debt}` };
    case 'unproven':
      return { code: 'regression', message: `${change} was not shown to be within ${margin} in ${pairs}${debt}` };
    case 'unconfirmed':
      return { code: 'within-noise', message: `${change} was not confirmed in ${pairs}; ${reach(evidence, trial)}` };
  }
}

function explainNoGain(measured: Evidence[], trial: Trial): Reason {
  const first = measured.find(({ metric }) => metric.role === 'goal');
  const detail = first ? `: ${describeChange(changeOf(first))}; ${reach(first, trial)}` : '';
  return { code: 'within-noise', message: `No goal improved beyond its tolerance${detail}` };
}

const reach = (evidence: Evidence, { maxPairs }: Trial) =>
  `a gain of more than ${describeAmount(evidence.metric, detectableGain(evidence, maxPairs))} in ${metricLabel(evidence.metric)} could have been seen`;
