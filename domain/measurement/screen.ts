import { type Evidence, evidenceOf, isExact, marginOf, type Trial } from './evidence.ts';
import { bySource, deepestOf, type Metric } from './metrics.ts';
import { type Depth, type Plan, type Sample, type SideName, take } from './samples.ts';
import { exceeds, median, shareAbove } from './statistics.ts';

/**
 * The screen sets a few samples of the candidate against the incumbent's stored ones. It can only discard, or name the one
 * goal worth confirming, so its mistakes cost time or a gain but never keep a no-op.
 */
export type Screening =
  { outcome: 'promising'; metric: Metric } | { outcome: 'regressed'; metric: Metric } | { outcome: 'no-gain' };

const FEWEST_SAMPLES = 2;
const MOST_SAMPLES = 6;
/** The bounds on `leadOf`. Two samples that beat nothing cross the lower one; two that beat everything, the upper. */
const GIVE_UP = -0.8;
const GO_ON = 0.8;

/**
 * A walk in the manner of Wald's sequential test. Each sample adds the share of the incumbent's samples that it beats by
 * more than the tolerance, less one half. It climbs if the gain is beyond the tolerance, and sinks if not.
 */
const leadOf = ({ before, after, tolerance }: Evidence) => after.length * (shareAbove(before, after, tolerance) - 0.5);

function outlookOf(evidence: Evidence): 'promising' | 'hopeless' | 'open' {
  const taken = evidence.after.length;
  if (isExact(evidence)) return exceeds(evidence.gain, evidence.tolerance) ? 'promising' : 'hopeless';
  if (taken < FEWEST_SAMPLES) return 'open';
  const lead = leadOf(evidence);
  if (taken >= MOST_SAMPLES) return lead > 0 ? 'promising' : 'hopeless';
  if (lead >= GO_ON) return 'promising';
  return lead <= GIVE_UP ? 'hopeless' : 'open';
}

/** Even the candidate's best sample is further below the incumbent's level than the margin allows. */
const looksLost = (evidence: Evidence, level = median(evidence.before)) =>
  evidence.metric.role !== 'report' &&
  evidence.after.length > 0 &&
  exceeds(level + evidence.behind - Math.max(...evidence.after), marginOf(evidence));

/** The likeliest to be confirmed comes first: a gain without noise, then the clearest, then the largest. */
const byPromise = (a: Evidence, b: Evidence) =>
  Number(isExact(b)) - Number(isExact(a)) ||
  leadOf(b) / b.after.length - leadOf(a) / a.after.length ||
  b.gain / (b.noise + b.tolerance) - a.gain / (a.noise + a.tolerance);

/** Samples one source until a goal is promising, none can be, or a guard has clearly fallen. */
function* screenSource(source: string, metrics: Metric[], log: Sample[], trial: Trial): Plan<Screening> {
  const sample = (side: SideName, depth: Depth) => take(log, { side, source, depth, stage: 'screen' });
  const taken = (side: SideName) => log.filter((each) => each.source === source && each.side === side);
  const lacksDepth = (side: SideName) =>
    deepestOf(metrics) === 'full' && taken(side).every(({ depth }) => depth === 'fast');
  let depth: Depth = 'fast';

  for (;;) {
    yield* sample('after', depth);
    const count = taken('after').length;
    while (taken('before').length < Math.max(3, 2 * count) || lacksDepth('before')) {
      yield* sample('before', lacksDepth('before') ? 'full' : 'fast');
    }
    const all = metrics.map((metric) => evidenceOf(metric, log, trial));
    const lost = all.filter((evidence) => looksLost(evidence));
    const certain = lost.find(isExact);
    if (certain) return { outcome: 'regressed', metric: certain.metric };

    const goals = Map.groupBy(
      all.filter(({ metric }) => metric.role === 'goal'),
      outlookOf,
    );
    const [best] = (goals.get('promising') ?? []).sort(byPromise);
    // A noisy loss beside a promising gain is left to the fresh pairs.
    const suspect = best ? undefined : lost[0];
    if (suspect && count >= FEWEST_SAMPLES) return yield* checkLoss(suspect.metric);
    if (!lacksDepth('after') && best) return { outcome: 'promising', metric: best.metric };
    const open = (goals.get('open') ?? []).map(({ metric }) => metric);
    if (!lacksDepth('after') && !suspect && (!open.length || count >= MOST_SAMPLES)) return { outcome: 'no-gain' };
    // The dear full sample is not spent on a candidate that seems about to lose anyway.
    depth = lacksDepth('after') && !suspect ? 'full' : deepestOf(suspect ? [suspect.metric] : open);
  }

  /** The machine may have slowed since the stored samples. If a fresh one says so, they are dropped. */
  function* checkLoss(metric: Metric): Plan<Screening> {
    const isStored = (each: Sample) => each.source === source && each.stage === 'stored';
    if (!log.some(isStored)) return { outcome: 'regressed', metric };
    yield* sample('before', metric.depth);
    const evidence = evidenceOf(metric, log, trial);
    if (looksLost(evidence, evidence.before.at(-1))) return { outcome: 'regressed', metric };
    log.splice(0, log.length, ...log.filter((each) => !isStored(each)));
    return yield* screenSource(source, metrics, log, trial);
  }
}

export function* screen(trial: Trial, log: Sample[]): Plan<Screening> {
  const promising = [];
  for (const [source, metrics] of bySource(trial.metrics)) {
    const screening = yield* screenSource(source, metrics, log, trial);
    if (screening.outcome === 'regressed') return screening;
    if (screening.outcome === 'promising') promising.push(evidenceOf(screening.metric, log, trial));
  }
  const [best] = promising.sort(byPromise);
  return best ? { outcome: 'promising', metric: best.metric } : { outcome: 'no-gain' };
}
