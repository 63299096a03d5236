import type { RunStatus } from '../../domain/record.ts';
import { lightWork } from './activities.ts';
import { optional, type RunState } from './run.ts';

/** Makes a commit the run's best, in the record and in pawl's mirror. */
export async function markBest(run: RunState, commit: string) {
  const bestRef = await lightWork(run, 'Move the best ref').markBest({ run: run.id, commit });
  run.journal.found({ bestRef });
  run.journal.update({ bestCommit: commit });
}

/** Offers a commit to a person. Approved with `apply`, it becomes the branch `pawl/<id>`. */
export const offerCommit = (run: RunState, offer: { outcome: RunStatus['outcome']; commit: string; title: string }) =>
  run.approval.ask({
    outcome: offer.outcome,
    subject: offer.commit,
    title: offer.title,
    expiresMs: run.config.approval.expires,
    apply: (location) =>
      lightWork(optional(run), 'Create the branch').createBranch({ run: run.id, commit: offer.commit, ...location }),
  });
