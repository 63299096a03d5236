import { projectPath } from '../../config/values.ts';
import { describeIssues } from '../../domain/inputs.ts';
import {
  type CheckedVote,
  type Citation,
  garbledDissent,
  noVote,
  Seat,
  standsIn,
  Vote,
} from '../../domain/quorum/votes.ts';
import { clip } from '../../domain/text.ts';
import type { RunCommits, RunSandbox } from '../../platform/runs/run.ts';
import { filesAt } from './files.ts';

/** Ballots travel in the workflow's history, so their texts are short. */
const MOST_REASON = 600;
const MOST_QUOTE = 120;
const MOST_PATH = 300;

const pathOf = ({ path }: Citation) => projectPath.safeParse(path).data ?? path;

/** Those of the citations whose quotes stand in the commit. Each file is read once. */
async function genuineAmong(run: RunCommits, commit: string, citations: Citation[]): Promise<Set<Citation>> {
  const byPath = Map.groupBy(citations, pathOf);
  const inProject = [...byPath.keys()].filter((path) => projectPath.safeParse(path).success);
  const genuine = new Set<Citation>();
  for await (const { path, bytes } of filesAt(run, commit, inProject)) {
    const stands = standsIn(bytes.toString());
    for (const citation of byPath.get(path) ?? []) if (stands(citation)) genuine.add(citation);
  }
  return genuine;
}

/** A reviewer who invents one quote is not believed about the others. */
function checked({ confinement: { mask } }: RunSandbox, vote: Vote, genuine: Set<Citation>): CheckedVote {
  const shown = (citation: Citation) => ({
    path: clip(pathOf(citation), MOST_PATH),
    line: citation.line,
    quote: clip(mask(citation.quote), MOST_QUOTE),
  });
  const falseEvidence = vote.evidence.filter((citation) => !genuine.has(citation)).map(shown);
  const evidence = falseEvidence.length > 0 ? [] : vote.evidence.map(shown);
  return { verdict: vote.verdict, reason: clip(mask(vote.reason), MOST_REASON), evidence, falseEvidence };
}

/** Looks up each quote in the commit. */
export const checkVote = async (run: RunCommits & RunSandbox, commit: string, vote: Vote) =>
  checked(run, vote, await genuineAmong(run, commit, vote.evidence));

/** The entries of a votes file. A malformed one has no evidence, but its dissent is still heard. */
export async function checkEntries(
  run: RunCommits & RunSandbox,
  entries: unknown[],
): Promise<{ seat: Seat; vote: CheckedVote }[]> {
  const parsed = entries.map((entry) => ({ entry, named: Seat.safeParse(entry), cast: Vote.safeParse(entry) }));
  const genuine = await genuineAmong(
    run,
    run.start,
    parsed.flatMap(({ cast }) => cast.data?.evidence ?? []),
  );
  return parsed.map(({ entry, named, cast }, index) => {
    if (named.success && cast.success) return { seat: named.data, vote: checked(run, cast.data, genuine) };
    const problems = [named.error, cast.error].flatMap((error) => (error ? describeIssues(error) : []));
    return {
      seat: named.data ?? { reviewer: `entry ${index + 1}`, lens: 'none' },
      vote: {
        ...noVote(`It is malformed: ${problems.join('; ')}`),
        verdict: garbledDissent(JSON.stringify(entry))?.verdict ?? null,
      },
    };
  });
}
