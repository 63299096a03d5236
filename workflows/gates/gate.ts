import type { Config } from '../../config/schema.ts';
import type { Change } from '../../domain/candidate.ts';
import type { FusionStep } from '../../domain/fusion/result.ts';
import type { Reason } from '../../domain/reasons.ts';
import type { Evidence } from '../candidate/attempt.ts';
import type { RunState } from '../steps/run.ts';

/** What a candidate must achieve. */
export type Aim =
  /** Better numbers than the commit it is made on. `tried` has the candidate that first made each change, by fingerprint. */
  | { kind: 'gain'; tried: Readonly<Record<string, number>> }
  /** To be one of the drafts that a judge chooses from. */
  | { kind: 'panel' }
  /** To do a task, for which a judge has chosen it. */
  | { kind: 'task'; task: string; judged: FusionStep; testFailedBefore: boolean };

/** A candidate as a gate sees it. */
export interface Submission {
  number: number;
  change: Change;
  /** Every agent that had a hand in it. */
  authors: string[];
  aim: Aim;
}

/** `reason` is for a gate that shows why the candidate is worth keeping. */
type Passed = { status: 'passed'; reason?: Reason; evidence?: Evidence };
/** Only a person can tell. The later gates still run, and may still discard it. */
type Doubtful = { status: 'doubtful'; reason: Reason; evidence?: Evidence };
/** `isRepairable` sends the reason back to the builder. */
type Failed = { status: 'failed'; reason: Reason; isRepairable?: boolean; evidence?: Evidence };
export type GateResult = Passed | Doubtful | Failed;

interface GateAt<Stage, Result> {
  stage: Stage;
  /** By default it applies to all. */
  applies?(submission: Submission, config: Config): boolean;
  check(run: RunState, submission: Submission): Promise<Result>;
}

/**
 * A `draft` gate judges a change by itself, beside other drafts. A `verdict` gate gets one candidate at a time, on top
 * of the best commit. Only that one can doubt, since a draft may yet be rebased, repaired or outranked.
 */
export type Gate = GateAt<'draft', Passed | Failed> | GateAt<'verdict', GateResult>;

export const PASSED: Passed = { status: 'passed' };

/** A failure, which is also noted as an event. */
export function failGate(run: RunState, number: number, reason: Reason, more?: { isRepairable: boolean }): Failed {
  run.journal.note('gate-failed', reason.message, number);
  return { status: 'failed', reason, ...more };
}
