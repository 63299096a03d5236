import type { Candidate } from '../../domain/candidate.ts';
import type { Sample } from '../../domain/measurement/samples.ts';
import type { RunRecord } from '../../domain/record.ts';

export interface Picture {
  /** A `data:` address. */
  src: string;
  width: number;
  height: number;
}

/** Consecutive lines of a file. */
export interface Passage {
  firstLine: number;
  lines: string[];
}

/** What a page shows beyond the record, by store key. What is missing here is linked to. */
export interface Evidence {
  patches: Map<string, string>;
  samples: Map<string, Sample[]>;
  pictures: Map<string, Picture>;
  /** The lines around a citation, by `path:line`. They are read for the inbox only, and never written to a file. */
  passages?: Map<string, Passage>;
}

/** One run, as a page sees it. */
export interface View extends Evidence {
  record: RunRecord;
  /** The address of a store key, from this page. */
  link(key: string): string;
}

export const isOffered = ({ verdict }: Candidate) => verdict === 'kept' || verdict === 'escalated';

export const offeredFirst = (candidates: Candidate[]) =>
  candidates.toSorted((a, b) => Number(isOffered(b)) - Number(isOffered(a)));

/** The candidate whose commit the run puts forward. */
export const offeredCandidate = ({ candidates, approval, bestCommit }: RunRecord) =>
  candidates.find(({ change }) => change && change.commit === (approval?.subject ?? bestCommit));

const MOST_SCREENSHOTS = 6;
const MOST_FINDING_PICTURES = 12;

/** The pictures that a page embeds. Their number is bounded, so that a long night's report stays light. */
export function picturesOf(record: RunRecord): string[] {
  const screenshots = offeredCandidate(record)?.behaviour?.screenshots.slice(0, MOST_SCREENSHOTS) ?? [];
  const findings = offeredFirst(record.candidates).flatMap(
    ({ behaviour }) => behaviour?.findings.flatMap(({ picture }) => picture ?? []) ?? [],
  );
  return [...screenshots.flatMap(({ before, after }) => [before, after]), ...findings.slice(0, MOST_FINDING_PICTURES)];
}
