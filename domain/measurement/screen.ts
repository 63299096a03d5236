import {
  type Contest,
  type Evidence,
  evidenceOf,
  isAside,
  isCalm,
  isExact,
  leastGainOf,
  marginOf,
} from './evidence.ts';
import { bySeries, cheapestOf, deepestOf, isOnlyForWinners, type Metric, type Series } from './metrics.ts';
import { type Depth, type Plan, type Sample, type SideName, take } from './samples.ts';
import { exceeds, median, shareAbove } from './statistics.ts';

/**
 * The screen sets a few samples of the candidate against the incumbent's stored ones. It can only discard, or name the
 * one goal worth confirming, so its mistakes cost time or a gain but never keep a no-op.
 */
type Screening =
  { outcome: 'promising'; metric: Metric } | { outcome: 'regressed'; metric: Metric } | { outcome: 'no-gain' };

/** One sample may be an outlier, unless the incumbent has shown that this machine makes none. */
const FEWEST_SAMPLES = 2;
const MOST_SAMPLES = 6;
/** The bounds on `leadOf`. Two samples that beat every one of the incumbent's cross the upper. */
const GIVE_UP = -0.6;
const GO_ON = 0.75;

/**
 * A walk in the manner of Wald's sequential test. Each sample adds the share of the incumbent's samples that it beats
 * by half the tolerance, midway between no gain and the least that counts. A no-op's share is at most 0.5 whatever the
 * noise, so with 0.6 taken off each step its walk sinks, and that of a gain worth confirming climbs.
 */
const leadOf = ({ before, after, tolerance }: Evidence) =>
  after.length * (shareAbove(before, after, tolerance / 2) - 0.6);

function outlookOf(evidence: Evidence): 'promising' | 'hopeless' | 'open' {
  const taken = evidence.after.length;
  const large = exceeds(evidence.gain, evidence.tolerance);
  if (taken < FEWEST_SAMPLES && !isExact(evidence)) {
    if (evidence.metric.nature !== 'timed' || !isCalm(evidence)) return 'open';
    if (large) return 'promising';
    // A sample that is clearly worse may be the rare outlier that hides a gain.
    const isAlike =
      !exceeds(leastGainOf(evidence), evidence.tolerance / 2) && !exceeds(-evidence.gain, evidence.tolerance);
    return isAlike ? 'hopeless' : 'open';
  }
  if (evidence.steady) return large ? 'promising' : 'hopeless';
  const lead = leadOf(evidence);
  if (large && lead >= (taken < MOST_SAMPLES ? GO_ON : 0)) return 'promising';
  return lead <= GIVE_UP || taken >= MOST_SAMPLES ? 'hopeless' : 'open';
}

/** Among many cases, one will look lost by chance. It must be so many margins away. */
const AMONG_PEERS = 4;

/** Even the candidate's best sample is further below the incumbent's level than the margin allows. */
const looksLost = (evidence: Evidence, level = median(evidence.before)) =>
  evidence.metric.role !== 'report' &&
  evidence.after.length > 0 &&
  exceeds(level - Math.max(...evidence.after), (evidence.metric.peers ? AMONG_PEERS : 1) * marginOf(evidence));

/** Beside a calm incumbent, a loss of so many margins is no outlier. */
const FAR_OFF = 5;

const isFarOff = (evidence: Evidence) =>
  evidence.metric.nature === 'timed' && isCalm(evidence) && exceeds(-evidence.gain, FAR_OFF * marginOf(evidence));

/** The likeliest to be confirmed comes first: a gain without noise, then the clearest, then the largest. */
const byPromise = (a: Evidence, b: Evidence) =>
  Number(isExact(b)) - Number(isExact(a)) ||
  leadOf(b) / b.after.length - leadOf(a) / a.after.length ||
  b.gain / (b.noise + b.tolerance) - a.gain / (a.noise + a.tolerance);

/** One series' part of the screen. */
function seriesView({ source, metrics, depth: cheapest }: Series, log: Sample[]) {
  const holds = (sample: Sample) => sample.source === source && cheapestOf(sample.depth) === cheapest;
  const taken = (side: SideName) => log.filter((each) => holds(each) && each.side === side);
  return {
    holds,
    cheapest,
    count: (side: SideName) => taken(side).length,
    lacksFull: (side: SideName) => deepestOf(metrics) === 'full' && taken(side).every(({ depth }) => depth === 'fast'),
    sample: (side: SideName, depth: Depth) => take(log, { side, source, depth, stage: 'screen' }),
    evidence: () => metrics.map((metric) => evidenceOf(metric, log)),
  };
}
type SeriesView = ReturnType<typeof seriesView>;

const isQuiet = (evidence: Evidence) =>
  evidence.steady ||
  isAside(evidence) ||
  (evidence.metric.nature === 'timed' && (evidence.metric.role === 'report' || isCalm(evidence)));

/** With too few stored samples, the incumbent's grow along with the candidate's. Three will do if nothing varies. */
function* topUp({ cheapest, count, lacksFull, sample, evidence }: SeriesView): Plan<void> {
  if (lacksFull('before')) yield* sample('before', 'full');
  while (count('before') < Math.min(2 * count('after') + 1, 7)) {
    if (count('before') >= 3 && evidence().every(isQuiet)) return;
    yield* sample('before', cheapest);
  }
}

/** Samples the candidate until a goal is promising, none can be, or a guard has clearly fallen. */
function* explore(view: SeriesView): Plan<Screening> {
  // The first sample of a build is a long one anyway, and with every metric it is often the only one.
  let depth: Depth = view.lacksFull('after') ? 'full' : view.cheapest;
  for (;;) {
    yield* view.sample('after', depth);
    yield* topUp(view);
    const all = view.evidence().filter(({ after }) => after.length > 0);
    const lost = all.filter((evidence) => looksLost(evidence));
    const goals = all.filter(({ metric }) => metric.role === 'goal');
    const [best] = goals.filter((goal) => outlookOf(goal) === 'promising').sort(byPromise);
    const open = goals.filter((goal) => outlookOf(goal) === 'open').map(({ metric }) => metric);

    // A noisy loss beside a promising gain is left to the fresh pairs.
    const loss = lost.find(isExact) ?? (best ? undefined : lost[0]);
    if (loss && (isExact(loss) || isFarOff(loss) || loss.after.length >= FEWEST_SAMPLES))
      return { outcome: 'regressed', metric: loss.metric };
    if (loss) depth = loss.metric.depth;
    else if (best) return { outcome: 'promising', metric: best.metric };
    else if (open.length) depth = deepestOf(open);
    else return { outcome: 'no-gain' };
  }
}

/**
 * What looks like a loss may be a machine that has slowed. One fresh sample tells; if so, the stored ones are dropped.
 */
function* screenSeries(view: SeriesView, log: Sample[]): Plan<Screening> {
  const screening = yield* explore(view);
  const isStored = (sample: Sample) => view.holds(sample) && sample.stage === 'stored';
  if (screening.outcome !== 'regressed' || !log.some(isStored)) return screening;
  if (isExact(evidenceOf(screening.metric, log))) return screening;
  yield* view.sample('before', screening.metric.depth);
  const evidence = evidenceOf(screening.metric, log);
  if (looksLost(evidence, evidence.before.at(-1))) return screening;
  log.splice(0, log.length, ...log.filter((sample) => !isStored(sample)));
  return yield* explore(view);
}

export function* screen(contest: Contest, log: Sample[]): Plan<Screening> {
  const promising = [];
  let otherwise: Screening = { outcome: 'no-gain' };
  for (const series of bySeries(contest.metrics).filter((each) => !isOnlyForWinners(each))) {
    const screening = yield* screenSeries(seriesView(series, log), log);
    if (screening.outcome === 'no-gain') continue;
    const evidence = evidenceOf(screening.metric, log);
    if (screening.outcome === 'promising') promising.push(evidence);
    else if (isExact(evidence)) return screening;
    else otherwise = screening;
  }
  const [best] = promising.sort(byPromise);
  return best ? { outcome: 'promising', metric: best.metric } : otherwise;
}
