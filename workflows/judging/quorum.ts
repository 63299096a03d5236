import type { EventCode } from '../../domain/events.ts';
import { type Review, tally } from '../../domain/quorum/rule.ts';
import { identify } from '../../domain/quorum/seats.ts';
import { type Ballot, noVote } from '../../domain/quorum/votes.ts';
import { agentWork } from '../steps/activities.ts';
import { askRole } from '../steps/roles.ts';
import type { RunState } from '../steps/run.ts';

interface ReviewRequest {
  change: { base?: string; commit: string };
  authors: string[];
  task?: string;
  candidate?: number;
}

/** Applies the rule, and notes each ballot that does not count. */
export function countBallots(run: RunState, ballots: Ballot[], candidate?: number): Review {
  const note = (code: EventCode, message: string) => run.journal.note(code, message, candidate);
  for (const { reviewer, verdict, reason, falseEvidence, byAuthor } of ballots) {
    const [invented] = falseEvidence.map(({ path, line }) => `${path}:${line}`);
    if (byAuthor) note('ignored', `${reviewer} made the change, and has no vote.`);
    else if (verdict === null) note('dropped', `No vote from ${reviewer}. ${reason}`);
    else if (invented) note('notice', `${reviewer} has no evidence: its quote is not at ${invented}.`);
  }
  return { ...tally(ballots, run.config.review.quorum), ballots };
}

/** Has every seat review a change at once, each alone. */
export async function askReviewers(run: RunState, request: ReviewRequest): Promise<Review> {
  const { change, authors, task, candidate } = request;
  const { review, agents } = run.config;
  const named = review.seats.map(({ agent, lens }) => ({ reviewer: agent, lens }));
  const seats = identify(named, agents, authors);
  const voteOf = async ({ reviewer, lens, byAuthor }: (typeof seats)[number]) => {
    if (byAuthor) return noVote('It made the change.');
    const cast = (agent: string) =>
      agentWork(run, `${agent} reviews: ${lens}`).castVote({ run: run.id, agent, lens, task, change });
    const answer = await askRole(run, [reviewer], cast, candidate);
    if (answer.status === 'answered') return answer.reply;
    return noVote(answer.status === 'failed' ? answer.reason.message : 'It did not answer.');
  };
  const ballots = await Promise.all(seats.map(async (seat) => ({ ...seat, ...(await voteOf(seat)) })));
  return countBallots(run, ballots, candidate);
}
