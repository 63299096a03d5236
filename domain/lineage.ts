import type { Standing } from './budget.ts';
import type { Candidate, LedgerEntry } from './candidate.ts';
import type { MetricChange, MetricSummary } from './measurement/results.ts';
import { firstLine } from './text.ts';

/** These bound what a run of any length carries along. */
const LEDGER_KEPT = 40;
const FINGERPRINTS_KEPT = 2000;

/** What the loop remembers. It is plain data, because it crosses into the workflow that continues the run. */
export interface Lineage {
  best: string;
  standing: (Standing & { source: string })[];
  begun: number;
  lastKept: number;
  /** Candidates in a row on which pawl itself failed. */
  faults: number;
  ledger: LedgerEntry[];
  /** The number of the candidate that first made each change, by fingerprint. */
  tried: Record<string, number>;
}

export const newLineage = (start: string, baseline: MetricSummary[]): Lineage => ({
  best: start,
  standing: baseline.map(({ source, metric, goal, median }) => ({ source, metric, goal, value: median })),
  begun: 0,
  lastKept: 0,
  faults: 0,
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
  if (!change) return;
  // The same edit may well be made again after it was kept, and one that got no number has not been judged.
  if (verdict === 'escalated' || (verdict === 'discarded' && reason.code !== 'unmeasurable'))
    lineage.tried[change.fingerprint] ??= number;
  for (const oldest of Object.keys(lineage.tried).slice(0, -FINGERPRINTS_KEPT)) delete lineage.tried[oldest];
  if (verdict !== 'kept') return;
  lineage.best = change.commit;
  lineage.lastKept = number;
  advance(lineage, comparison?.metrics ?? []);
}
