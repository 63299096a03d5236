import type { MetricValue } from './budget.ts';
import type { Candidate, LedgerEntry } from './candidate.ts';
import type { MetricChange, MetricSummary } from './measurement/results.ts';
import { firstLine } from './text.ts';

/** These bound what a run of any length carries along. */
const LEDGER_KEPT = 40;
const FINGERPRINTS_KEPT = 2000;

/** In a row. Fewer may be the doing of those candidates. */
export const MOST_FAULTS = 3;
const MOST_OUTAGES = 3;

/** What the loop remembers. It is plain data, because it crosses into the workflow that continues the run. */
export interface Lineage {
  best: string;
  /** The best commit's metrics. */
  standing: (MetricValue & { source: string })[];
  begun: number;
  /** Candidates that were lost to a fault which a person has mended since. The budget does not count them. */
  refunded: number;
  /** Candidates judged since the last one that was kept. */
  sinceKept: number;
  /** Candidates in a row on which pawl itself failed. */
  faults: number;
  /** Candidates in a row whose builder was out of reach. */
  outages: number;
  ledger: LedgerEntry[];
  /** The number of the candidate that first made each change, by fingerprint. */
  tried: Record<string, number>;
}

export const newLineage = (start: string, baseline: MetricSummary[]): Lineage => ({
  best: start,
  standing: baseline.map(({ source, metric, goal, median }) => ({ source, metric, goal, value: median })),
  begun: 0,
  refunded: 0,
  sinceKept: 0,
  faults: 0,
  outages: 0,
  ledger: [],
  tried: {},
});

function advance(lineage: Lineage, measured: MetricChange[]) {
  for (const entry of lineage.standing)
    entry.value =
      measured.find(({ source, metric }) => source === entry.source && metric === entry.metric)?.after ?? entry.value;
}

/** Takes a verdict into account. */
export function learn(lineage: Lineage, { number, verdict, reason, change, comparison }: Candidate) {
  const entry = { number, verdict, summary: change?.summary ?? 'no change', reason: firstLine(reason.message) };
  lineage.ledger = [...lineage.ledger, entry].slice(-LEDGER_KEPT);
  lineage.faults = reason.code === 'internal' ? lineage.faults + 1 : 0;
  lineage.outages = reason.code === 'outage' ? lineage.outages + 1 : 0;
  // Neither says whether there is more to gain.
  if (!lineage.faults && !lineage.outages) lineage.sinceKept++;
  if (!change) return;
  // The same edit may well be made again after it was kept, and one that got no number has not been judged.
  if (verdict === 'escalated' || (verdict === 'discarded' && reason.code !== 'unmeasurable'))
    lineage.tried[change.fingerprint] ??= number;
  for (const oldest of Object.keys(lineage.tried).slice(0, -FINGERPRINTS_KEPT)) delete lineage.tried[oldest];
  if (verdict !== 'kept') return;
  lineage.best = change.commit;
  lineage.sinceKept = 0;
  advance(lineage, comparison?.metrics ?? []);
}

/** In milliseconds: from half a minute to a quarter of an hour, so that twenty candidates outlast three hours. */
export const waitAfterOutages = ({ outages }: Lineage) =>
  outages < MOST_OUTAGES ? 0 : Math.min(30_000 * 2 ** (outages - MOST_OUTAGES), 900_000);
