import {
  type Contest,
  type Evidence,
  evidenceOf,
  isApart,
  isExact,
  leastGainOf,
  marginOf,
  mostGainOf,
} from './evidence.ts';
import { bySeries, deepestOf, isOnlyForWinners, type Metric, type Series } from './metrics.ts';
import { type Plan, type Sample, take, takePair } from './samples.ts';
import { chanceOfSeparation, chanceOfSteadyGap, exceeds, shareAbove, shiftInterval } from './statistics.ts';

/**
 * Confirmation tests one gain, named beforehand by the screen, on fresh pairs. So the number of metrics and pages does
 * not add to the chance of keeping a no-op. Nor do the guards share a risk: all must hold, an intersection-union test.
 */
export interface Finding {
  outcome: 'improved' | 'unconfirmed' | 'regressed' | 'unproven';
  metric: Metric;
}

/** The chance of a false answer that one look may spend on the gain, and on each guard. */
interface Risks {
  gain: number;
  guard: number;
}

/** The risks of all looks add up to these, which bounds the risk of the whole (Bonferroni). */
const BUDGET: Risks = { gain: 0.01, guard: 0.05 };

/**
 * The first looks spend what complete separation takes: 1/70 at four pairs, 1/252 at five. The cap gets what is left.
 */
const LOOKS = [
  { pairs: 4, gain: 0, guard: 0.0143 },
  { pairs: 5, gain: 0.004, guard: 0.008 },
  { pairs: 7, gain: 0.0012, guard: 0.0056 },
  { pairs: 10, gain: 0.0011, guard: 0.005 },
  { pairs: 14, gain: 0.0011, guard: 0.005 },
  { pairs: 20, gain: 0.0011, guard: 0.005 },
];

function risksAt(pairs: number, maxPairs: number): Risks {
  if (pairs < maxPairs) return LOOKS.find((look) => look.pairs === pairs) ?? { gain: 0, guard: 0 };
  const left = (kind: keyof Risks) =>
    LOOKS.reduce((rest, look) => (look.pairs < maxPairs ? rest - look[kind] : rest), BUDGET[kind]);
  return { gain: left('gain'), guard: left('guard') };
}

/** A steady metric needs no ranks: fresh pairs rule out drift, and `chanceOfSteadyGap` rules out luck. */
const STEADY = { pairs: 2, risk: 0.0051 };

/** The risk at which a guard is settled early, because every sample of one side beats every sample of the other. */
const SEPARATION_RISK = 0.02;

/**
 * Wald's lower bound for the walk of wins over pairs. Against a gain that wins 85% of all comparisons (θ = 0.35 above
 * an even share, variance 1/6 a pair), it is nθ/2 − ln(10)/6θ. Giving up early cannot keep a no-op.
 */
function isFutile({ paired: { before, after } }: Evidence): boolean {
  const balance = (shareAbove(before, after, 0) - shareAbove(after, before, 0)) / 2;
  return after.length * balance < after.length * 0.175 - 1.1;
}

const boundsOf = ({ paired }: Evidence, risk: number) =>
  risk ? shiftInterval(paired.before, paired.after, risk) : undefined;

/** A gain counts when it is shown to be above zero and its estimate is beyond the tolerance. */
function testGain(evidence: Evidence, maxPairs: number): 'improved' | 'unconfirmed' | undefined {
  const { metric, before, after, paired, gain, tolerance, steady } = evidence;
  const pairs = paired.after.length;
  if (pairs < STEADY.pairs) return undefined;
  const large = exceeds(gain, tolerance);
  // A timing jumps between levels, so a gap must be wide beside all that it has done in these samples.
  const isSettled = metric.nature === 'timed' ? large && isApart(evidence) : steady;
  if (isSettled && chanceOfSteadyGap(before.length, after.length) <= STEADY.risk)
    return large ? 'improved' : 'unconfirmed';
  const bounds = boundsOf(evidence, risksAt(pairs, maxPairs).gain);
  if (bounds && bounds[0] > 0 && large) return 'improved';
  const small = bounds && !exceeds(bounds[1], tolerance);
  return small || pairs >= maxPairs || isFutile(evidence) ? 'unconfirmed' : undefined;
}

/** A guard holds when its loss is shown to be within the margin. That no loss is significant is not enough. */
function testGuard(evidence: Evidence, maxPairs: number): 'held' | 'regressed' | 'unproven' | undefined {
  const { metric, before, after, paired, gain, allowed, steady } = evidence;
  const pairs = paired.after.length;
  const fell = exceeds(-gain, allowed);
  if (isExact(evidence) || (steady && pairs >= STEADY.pairs)) return fell ? 'regressed' : 'held';
  // Delays only add to a response, so one that is as quick as the incumbent's best cannot be luck.
  if (metric.depth === 'input' && after.length > 0 && !exceeds(-leastGainOf(evidence), allowed)) return 'held';
  if (metric.nature === 'timed' && pairs >= STEADY.pairs) {
    const isRare = chanceOfSeparation(before.length, after.length) <= SEPARATION_RISK;
    if (isRare && !exceeds(-leastGainOf(evidence), allowed)) return 'held';
    if (isApart(evidence) && exceeds(-mostGainOf(evidence), allowed)) return 'regressed';
  }

  const risks = risksAt(pairs, maxPairs);
  const last = pairs >= maxPairs;
  // The margin is room for what noise hides, not for a loss that is shown; before the cap, as firmly as a gain.
  const [, high = 0] = boundsOf(evidence, (last ? BUDGET.guard : risks.gain) / (metric.peers ?? 1)) ?? [];
  if (fell && high < 0) return 'regressed';

  const within = (loss: number, margin: number) => !exceeds(loss, allowed) || exceeds(margin, loss);
  const [low] = boundsOf(evidence, risks.guard) ?? [];
  if (low !== undefined && within(-low, marginOf(evidence, last)) && within(-gain, marginOf(evidence))) return 'held';
  return last ? 'unproven' : undefined;
}

/** The screen passed this series over. One sample of the candidate mostly settles it. */
function* glance({ source, depth }: Series, log: Sample[]): Plan<void> {
  for (const side of ['before', 'after'] as const) {
    const isKnown = log.some((each) => each.source === source && each.depth === depth && each.side === side);
    if (!isKnown) yield* take(log, { side, source, depth, stage: 'screen' });
  }
}

/** Takes pairs until the goal's gain, if there is a goal, is shown and all guards hold. Returns the first failure. */
export function* confirm({ metrics, maxPairs }: Contest, log: Sample[], goal?: Metric): Plan<Finding | undefined> {
  // The goal's source goes first: if the gain is not real, the others need no samples.
  const tested = [...(goal ? [goal] : []), ...metrics.filter((metric) => metric !== goal && metric.role !== 'report')];
  for (const series of bySeries(tested)) {
    if (isOnlyForWinners(series)) yield* glance(series, log);
    const open = new Set(series.metrics);
    for (let pairs = 0; open.size > 0; pairs++) {
      for (const metric of open) {
        const outcome = (metric === goal ? testGain : testGuard)(evidenceOf(metric, log), maxPairs);
        if (outcome === 'held' || outcome === 'improved') open.delete(metric);
        else if (outcome) return { outcome, metric };
      }
      if (open.size > 0) yield* takePair(log, series.source, deepestOf([...open]), pairs);
    }
  }
  return undefined;
}

/**
 * The gain that is found about nine times in ten: (z + z′) σ √(2 / 0.955 n), where 0.955 is the rank test's efficiency,
 * z = 2.9 is one look's risk, and z′ = 2.5 leaves most of the misses to the screen.
 */
export const detectableGain = ({ noise, tolerance }: Evidence, maxPairs: number) =>
  Math.max(tolerance, (2.9 + 2.5) * (noise / 1.63) * Math.sqrt(2 / (0.955 * maxPairs)));
