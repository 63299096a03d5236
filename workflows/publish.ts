import { PublishInput } from '../domain/pull-request.ts';
import { shortCommit } from '../domain/text.ts';
import { lightWork } from './steps/activities.ts';
import { withRun } from './steps/frame.ts';

/** What reaches the forge in spite of a cancellation still belongs on the record. */
const SEEN_THROUGH = { cancellationType: 'WAIT_CANCELLATION_COMPLETED' } as const;

/** Takes what a person approved to the forge: a branch, then a draft pull request. That is pawl's last step. */
export const publish = (input: unknown) =>
  withRun({ schema: PublishInput, input, prepare: ({ id }) => ({ of: id }) }, async (run, { id, ...location }) => {
    const { journal } = run;
    await run.steering.enter('working');
    const { pushed, notices } = await lightWork(run, 'Push the branch', SEEN_THROUGH).pushApproved({
      run: run.id,
      id,
      location,
    });
    journal.noteAll(notices);
    journal.note('notice', `The forge has ${pushed.head} at ${shortCommit(pushed.commit)}.`);

    const { number, url, draft } = await lightWork(run, 'Open the draft pull request', SEEN_THROUGH).openDraft({
      run: run.id,
      pushed,
      location,
    });
    journal.found({ published: id, pullRequest: { ...pushed, number, url, draft } });
    journal.note('published', draft ? `The draft is ${url}` : `A person has already made it ready: ${url}`);
    journal.update({ outcome: 'published', phase: 'finished' });
  });
