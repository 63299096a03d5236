import { Review } from '../domain/quorum/rule.ts';
import type { Ballot, Citation } from '../domain/quorum/votes.ts';
import type { RunRecord } from '../domain/record.ts';
import { count } from '../domain/text.ts';
import { plain, section, table } from './text.ts';

const cited = (citations: Citation[]) =>
  citations.map(({ path, line, quote }) => `${path}:${line} "${quote.trim()}"`).join('; ');

export const describeVote = ({ byAuthor, verdict }: Ballot) =>
  byAuthor ? 'no vote: the author' : (verdict ?? 'no vote');

export function describeIndependence({
  voices,
  families,
  ofUnknownFamily,
  citedLines,
  sharedLines,
}: Review['independence']): string {
  if (voices === 0) return 'No vote with evidence.';
  const known = families.length > 0 && `${count(families.length, 'family', 'families')} (${families.join(', ')})`;
  const origins = [known, ofUnknownFamily > 0 && `${ofUnknownFamily} of unknown family`].filter(Boolean).join(', ');
  return `${count(voices, 'distinct reviewer')} with evidence: ${origins}. Of ${count(citedLines, 'cited line')}, ${sharedLines} cited by more than one.`;
}

function reviewSection(title: string, found: unknown): string[] {
  const { data: review } = Review.safeParse(found);
  if (!review) return [];
  const rows = review.ballots.map((ballot) => [
    ballot.reviewer,
    ballot.lens,
    ballot.family ?? 'unknown',
    describeVote(ballot),
    ballot.reason,
    ballot.falseEvidence.length > 0 ? `None. Not in the file: ${cited(ballot.falseEvidence)}` : cited(ballot.evidence),
  ]);
  return [
    section(
      title,
      `**${review.outcome}**: ${plain(review.message)}`,
      table(['Reviewer', 'Lens', 'Family', 'Vote', 'Reason', 'Evidence'], rows),
      plain(describeIndependence(review.independence)),
      'pawl checked that the quotes stand, not that they support the votes. Reviewers may share blind spots, across families too.',
    ),
  ];
}

export const reviewSections = (record: RunRecord) =>
  [
    ...reviewSection('Review', record.review),
    ...record.candidates.flatMap(({ number, review }) => reviewSection(`Review of candidate ${number}`, review)),
  ].join('\n\n');
