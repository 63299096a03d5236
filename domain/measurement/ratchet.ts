import { type Evidence, evidenceOf, levelOf, marginOf } from './evidence.ts';
import { amountOf, keyOf, type Metric } from './metrics.ts';
import type { Sample, SideName } from './samples.ts';
import { exceeds } from './statistics.ts';

/**
 * Losses that each pass the guard must not add up. So each guard remembers the kept commit on which it was best, and a
 * winner that seems to have slipped from there is measured against that commit too. Adding up the estimates of the
 * steps would not do: the steps that were kept are those that noise flattered.
 */
interface Mark {
  commit: string;
  /** Signed so that more is better. Absent if it was measured under other conditions. */
  level?: number;
}

/** By `keyOf` a metric. */
export type Marks = Record<string, Mark>;

/** How far apart two levels may be by chance. */
const blurOf = (evidence: Evidence) => Math.min(evidence.noise, marginOf(evidence));

/** The guards that a winner's own comparison leaves in doubt, by the commit that it must also be held against. */
export function doubtsOf(marks: Marks, metrics: Metric[], log: Sample[], incumbent: string): Map<string, Metric[]> {
  const doubtful = metrics.filter((metric) => {
    const mark = marks[keyOf(metric)];
    if (metric.role === 'report' || !mark || mark.commit === incumbent) return false;
    if (mark.level === undefined) return true;
    // Levels from different hours only raise the doubt, so it is raised early.
    const evidence = evidenceOf(metric, log);
    const slack = Math.max(amountOf(metric.margin, mark.level), blurOf(evidence) / 2);
    return exceeds(mark.level - levelOf(evidence, 'after'), slack);
  });
  return Map.groupBy(doubtful, (metric) => marks[keyOf(metric)]?.commit ?? incumbent);
}

/** The marks once a comparison has been passed. A mark whose commit was measured again takes the new level. */
export function advance(marks: Marks, metrics: Metric[], log: Sample[], commits: Record<SideName, string>): Marks {
  const moved = metrics
    .filter(({ role }) => role !== 'report')
    .map((metric) => {
      const evidence = evidenceOf(metric, log);
      const markOf = (side: SideName) => ({ commit: commits[side], level: levelOf(evidence, side) });
      const earlier = marks[keyOf(metric)];
      const best = earlier && earlier.commit !== commits.before ? earlier : markOf('before');
      const mark = markOf('after');
      // A mark that moved on luck would move down as often as up.
      const beaten = best.level !== undefined && exceeds(mark.level - best.level, blurOf(evidence));
      return [keyOf(metric), beaten ? mark : best];
    });
  return { ...marks, ...Object.fromEntries(moved) };
}
