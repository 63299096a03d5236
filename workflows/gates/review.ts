import { askReviewers } from '../judging/quorum.ts';
import type { Gate } from './gate.ts';

/** As a preview it only annotates; as a gate it can stop a candidate. It never sees a discarded one, so it can save none. */
export const review: Gate = {
  stage: 'verdict',
  applies: (_, config) => config.review.seats.length > 0,
  async check(run, { number, change, authors, aim }) {
    const { mode } = run.config.review;
    const task = aim.kind === 'task' ? aim.task : run.config.goal;
    const found = await askReviewers(run, { change, authors, task, candidate: number });
    const { outcome, message } = found;
    const objects = mode === 'gate' && outcome !== 'accepted';
    run.journal.note(objects ? 'gate-failed' : 'notice', `Review (${mode}): ${outcome}. ${message}`, number);
    const evidence = { review: found };
    if (!objects) return { status: 'passed', evidence };
    return { status: outcome === 'rejected' ? 'failed' : 'doubtful', reason: { code: 'review', message }, evidence };
  },
};
