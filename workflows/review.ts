import { ReviewInput } from '../domain/inputs.ts';
import type { Review } from '../domain/quorum/rule.ts';
import { identify } from '../domain/quorum/seats.ts';
import type { CheckedVote } from '../domain/quorum/votes.ts';
import { PawlError } from '../domain/reasons.ts';
import { askReviewers, countBallots } from './judging/quorum.ts';
import { lightWork } from './steps/activities.ts';
import { offerCommit } from './steps/adopt.ts';
import { withRun } from './steps/frame.ts';
import type { RunState } from './steps/run.ts';

interface Reviewed {
  review: Review;
  commit: string;
  title: string;
  /** The store key of the change. Votes from a file are on no change. */
  patch?: string;
}

const prepare = ({ repo, config }: ReviewInput) => ({ repo, config, needs: ['checkouts' as const] });

/** Fresh eyes on one change. The quorum decides only where it agrees; all else goes to a person. */
export const review = (input: unknown) =>
  withRun({ schema: ReviewInput, input, prepare }, async (run, own) => {
    await run.steering.enter('working');
    const authors = own.author ? [own.author] : [];
    const { review, commit, title, patch } = await (own.votes
      ? countFile(run, own.votes, authors)
      : askSeats(run, own, authors));
    const { outcome, message } = review;
    run.journal.found({ review, reviewedCommit: commit, reviewedPatch: patch });
    run.journal.note(outcome === 'escalated' ? 'escalated' : 'notice', message);
    // An accepted patch is not in the repository yet, and only a person puts it there.
    if (outcome === 'escalated' || (outcome === 'accepted' && own.patch))
      await offerCommit(run, { outcome, commit, title });
    else run.journal.update({ outcome, phase: 'finished' });
  });

async function countFile(run: RunState, file: string, authors: string[]): Promise<Reviewed> {
  const read = await lightWork(run, 'Check the votes').checkVotes({ run: run.id, file });
  const seats = identify(
    read.votes.map(({ seat }) => seat),
    run.config.agents,
    [...authors, ...read.authors],
  );
  const ballots = seats.map((seat, index) => ({ ...seat, ...(read.votes[index]?.vote as CheckedVote) }));
  return { review: countBallots(run, ballots), commit: run.start, title: 'The votes on HEAD' };
}

async function askSeats(run: RunState, { ref, patch, task }: ReviewInput, authors: string[]): Promise<Reviewed> {
  if (run.config.review.seats.length === 0)
    throw new PawlError(
      'bad-config',
      'review.seats: there are no reviewers; write `seats: [{ agent: AGENT, lens: LENS }]`.',
    );
  const change = await (ref ? lightWork(run, 'Read the ref').importRef({ run: run.id, ref }) : importPatch(run, patch));
  const review = await askReviewers(run, { change, authors: [...authors, ...change.authors], task });
  return { review, commit: change.commit, title: change.title, patch: change.patch };
}

async function importPatch(run: RunState, patch: string | undefined) {
  const given = await lightWork(run, 'Read the patch').importChange({ run: run.id, patch });
  const refuse = (why = '') => new PawlError('bad-input', `The patch cannot be reviewed. ${why}`);
  if (!given.change) throw refuse(given.reason.message);
  // One that is too large, or holds a secret, is not stored.
  if (!given.change.patch) throw refuse(given.change.violation);
  return { ...given.change, title: given.change.summary, authors: [] };
}
