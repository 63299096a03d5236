import type { Attempt, Ending } from '../candidate/attempt.ts';
import type { RunState } from '../steps/run.ts';
import { behaviour } from './behaviour.ts';
import { checks } from './checks.ts';
import { type Aim, type Gate, type GateResult, PASSED } from './gate.ts';
import { measurement } from './measurement.ts';
import { novelty } from './novelty.ts';
import { proofs } from './proofs.ts';
import { review } from './review.ts';
import { scope } from './scope.ts';
import { steadiness } from './steadiness.ts';
import { syntax } from './syntax.ts';

/** The way from a draft to a verdict, for `try`, `evolve` and `fuse`. Cheap gates come first. */
const GATES: Gate[] = [
  scope, // It changes only what it may.
  novelty, // No earlier candidate made the same change.
  syntax, // A panel's draft parses.
  checks, // It builds, and passes the project's checks.
  measurement, // It beats the best commit beyond noise, and loses no guard.
  behaviour, // It is still the same program.
  proofs, // A fusion's winner is validated, tested and seen to work.
  steadiness, // It makes no check flaky.
  review, // The reviewers do not object.
];

const VERDICTS = { passed: 'kept', doubtful: 'escalated', failed: 'discarded' } as const;

/** Takes a change through the gates of one stage. A failure ends that; otherwise the first doubt stands. */
export async function runGates(
  run: RunState,
  stage: Gate['stage'],
  attempt: Attempt,
  aim: Aim,
  change = attempt.change,
): Promise<GateResult> {
  const { authors = [], agent = [] } = attempt.entry;
  const submission = { number: attempt.number, change, authors: authors.concat(agent), aim };
  let soFar: GateResult = PASSED;
  for (const gate of GATES) {
    if (gate.stage !== stage || gate.applies?.(submission, run.config) === false) continue;
    const result = await gate.check(run, submission);
    attempt.addEvidence(result.evidence ?? {});
    if (result.status === 'failed') return result;
    if (result.reason && soFar.status === 'passed') soFar = result;
  }
  return soFar;
}

/** The verdict that a result of the gates means. */
export function endingOf({ status, reason }: GateResult): Ending {
  if (!reason) throw new Error('No gate has given a reason to keep the candidate.');
  return { verdict: VERDICTS[status], reason };
}
