import type { Candidate } from './candidate.ts';
import type { RunEvent } from './events.ts';
import type { Findings, RunRecord, RunStatus } from './record.ts';

/** What happened since the page before. A run writes its record as numbered pages, so none of it weighs on Temporal. */
export interface JournalPage {
  number: number;
  status: RunStatus;
  findings: Findings;
  candidates: Candidate[];
  events: RunEvent[];
}

/** A later entry for a candidate replaces an earlier one. */
export function recordOf(pages: JournalPage[]): RunRecord {
  const candidates = new Map(pages.flatMap((page) => page.candidates).map((entry) => [entry.number, entry]));
  return {
    ...(pages.at(-1) as JournalPage).status,
    ...Object.fromEntries(pages.flatMap((page) => Object.entries(page.findings))),
    candidates: [...candidates.values()].sort((a, b) => a.number - b.number),
    events: pages.flatMap((page) => page.events),
  } as RunRecord;
}
