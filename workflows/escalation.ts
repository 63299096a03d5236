import {
  ChildWorkflowCancellationType,
  condition,
  defineSignal,
  getExternalWorkflowHandle,
  ParentClosePolicy,
  setHandler,
  startChild,
  workflowInfo,
} from '@temporalio/workflow';
import { z } from 'zod';
import { Candidate } from '../domain/candidate.ts';
import { offerCommit } from './steps/adopt.ts';
import { withRun } from './steps/frame.ts';
import type { RunState } from './steps/run.ts';

const Input = z.strictObject({ of: z.string(), candidate: Candidate.required({ change: true }) });

const READY = defineSignal('escalation-ready');

/** A candidate that only a person can decide on. It waits by itself, while the loop that made it goes on. */
export const escalation = (input: unknown) =>
  withRun({ schema: Input, input, prepare: ({ of }) => ({ of }) }, async (run, { candidate }) => {
    run.journal.conclude(candidate);
    const { commit, summary } = candidate.change;
    const parent = getExternalWorkflowHandle(workflowInfo().parent?.workflowId ?? '');
    // A parent that has ended needs no word.
    const tellParent = () => parent.signal(READY).catch(() => {});
    await Promise.all([
      offerCommit(run, { outcome: 'escalated', commit, title: summary }),
      run.journal.flush().then(tellParent),
    ]);
  });

export const escalationId = (run: RunState, number: number) => `${run.id}-c${number}`;

export async function escalate(run: RunState, candidate: Candidate) {
  const workflowId = escalationId(run, candidate.number);
  const args: [unknown] = [{ of: run.id, candidate }];
  let ready = false;
  setHandler(READY, () => {
    ready = true;
  });
  await startChild(escalation, {
    workflowId,
    args,
    parentClosePolicy: ParentClosePolicy.ABANDON,
    cancellationType: ChildWorkflowCancellationType.ABANDON,
  });
  // The run's worker may stop with the run, so the child must be at its gate before anybody is sent there.
  await condition(() => ready, '1 minute');
  run.journal.note('waiting', `It waits for its own decision: pawl approve ${workflowId} --apply`, candidate.number);
}
