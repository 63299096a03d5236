import { checkEntries } from '../candidates/judging/ballots.ts';
import { type Proof, runProof } from '../candidates/judging/proof.ts';
import { analyseDrafts, castVote, pickDraft, validateChange } from '../candidates/judging/questions.ts';
import { authorsOf, importRef, readVotes } from '../candidates/judging/subject.ts';
import { PawlError } from '../domain/reasons.ts';
import { readScript } from '../targets/site/journey.ts';
import type { OnRun } from './step.ts';

export const createJudgingActivities = (onRun: OnRun) => ({
  pickDraft: onRun(pickDraft),
  analyseDrafts: onRun(analyseDrafts),
  validateChange: onRun(validateChange),
  castVote: onRun(castVote),

  /** Refuses a journey that could not be run, before any agent is paid. */
  checkJourney: onRun(async ({ run }, { journey }: { journey: string }) => {
    await readScript(run, journey, 'fusion.live');
    if (!run.config.fitness.lighthouse)
      throw new PawlError(
        'bad-config',
        'fusion.live: a journey needs fitness.lighthouse, which says how to serve the site.',
      );
  }),

  runProof: onRun(async ({ run, signal }, { commit, proof }: { commit: string; proof: Proof }) => {
    const { followJourney } = await import('../targets/site/live-proof.ts');
    return runProof({ run, signal, followJourney }, commit, proof);
  }),

  importRef: onRun(({ run }, { ref }: { ref: string }) => importRef(run, ref)),

  /** Checks the votes of a file against the starting commit. */
  checkVotes: onRun(async ({ run }, { file }: { file: string }) => ({
    votes: await checkEntries(run, await readVotes(run, file)),
    authors: await authorsOf(run, run.start),
  })),
});
