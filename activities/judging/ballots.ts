import { projectPath } from '../../config/values.ts';
import { describeIssues } from '../../domain/inputs.ts';
import {
  type CheckedVote,
  type Citation,
  garbledDissent,
  noVote,
  Seat,
  stands,
  Vote,
} from '../../domain/quorum/votes.ts';
import { clip } from '../../domain/text.ts';
import type { Run } from '../run.ts';

/** Ballots travel in the workflow's history, so their texts are short. */
const MOST_REASON = 600;
const MOST_QUOTE = 120;

/** Looks up each quote in the commit. A reviewer who invents one is not believed about the others. */
export async function checkVote(run: Run, commit: string, vote: Vote): Promise<CheckedVote> {
  const holding: Citation[] = [];
  const falseEvidence: Citation[] = [];
  for (const citation of vote.evidence) {
    const path = /[\0\n]/.test(citation.path) ? undefined : projectPath.safeParse(citation.path).data;
    const file = path && (await run.readFile(commit, path));
    const shown = {
      path: clip(path ?? citation.path, 300),
      line: citation.line,
      quote: clip(run.confinement.mask(citation.quote), MOST_QUOTE),
    };
    (file && stands(citation, file.toString()) ? holding : falseEvidence).push(shown);
  }
  const evidence = falseEvidence.length > 0 ? [] : holding;
  const reason = clip(run.confinement.mask(vote.reason), MOST_REASON);
  return { verdict: vote.verdict, reason, evidence, falseEvidence };
}

/** An entry of a votes file. A malformed one has no evidence, but its dissent is still heard. */
export async function checkEntry(run: Run, entry: unknown, number: number): Promise<{ seat: Seat; vote: CheckedVote }> {
  const [named, cast] = [Seat.safeParse(entry), Vote.safeParse(entry)];
  if (named.success && cast.success) return { seat: named.data, vote: await checkVote(run, run.start, cast.data) };
  const problems = [named.error, cast.error].flatMap((error) => (error ? describeIssues(error) : []));
  return {
    seat: named.data ?? { reviewer: `entry ${number}`, lens: 'none' },
    vote: {
      ...noVote(`It is malformed: ${problems.join('; ')}`),
      verdict: garbledDissent(JSON.stringify(entry))?.verdict ?? null,
    },
  };
}
