import type { Review } from '../domain/quorum/rule.ts';
import type { Ballot, Citation } from '../domain/quorum/votes.ts';
import type { RunRecord } from '../domain/record.ts';
import { count } from '../domain/text.ts';
import { blocks, plain, section, table } from './text.ts';

const cited = (citations: Citation[]) =>
  citations.map(({ path, line, quote }) => `${path}:${line} "${quote.trim()}"`).join('; ');

export const describeVote = ({ byAuthor, verdict }: Ballot) =>
  byAuthor ? 'no vote: the author' : (verdict ?? 'no vote');

export function describeIndependence(independence: Review['independence']): string {
  const { voices, families, ofUnknownFamily, citedLines, sharedLines } = independence;
  if (voices === 0) return 'No vote with evidence.';
  const known = families.length > 0 && `${count(families.length, 'family', 'families')} (${families.join(', ')})`;
  const origins = [known, ofUnknownFamily > 0 && `${ofUnknownFamily} of unknown family`].filter(Boolean).join(', ');
  return `${count(voices, 'distinct reviewer')} with evidence: ${origins}. Of ${count(citedLines, 'cited line')}, ${sharedLines} cited by more than one.`;
}

function reviewSection(title: string, review: Review | undefined): string {
  if (!review) return '';
  const rows = review.ballots.map((ballot) => [
    ballot.reviewer,
    ballot.lens,
    ballot.family ?? 'unknown',
    describeVote(ballot),
    ballot.reason,
    ballot.falseEvidence.length > 0 ? `None. Not in the file: ${cited(ballot.falseEvidence)}` : cited(ballot.evidence),
  ]);
  return section(
    title,
    `**${review.outcome}**: ${plain(review.message)}`,
    table(['Reviewer', 'Lens', 'Family', 'Vote', 'Reason', 'Evidence'], rows),
    plain(describeIndependence(review.independence)),
    'pawl checked that the quotes stand, not that they support the votes. Reviewers may share blind spots, across families too.',
  );
}

export function reviewSections({ review, candidates }: RunRecord): string {
  const ofCandidates = candidates.map(({ number, review }) => reviewSection(`Review of candidate ${number}`, review));
  return blocks(reviewSection('Review', review), ...ofCandidates);
}
