import { ParentClosePolicy, startChild } from '@temporalio/workflow';
import { z } from 'zod';
import { Candidate } from '../domain/candidate.ts';
import { offerCommit } from './steps/adopt.ts';
import { conduct, type RunState } from './steps/run.ts';

const Input = z.strictObject({ of: z.string(), candidate: Candidate.required({ change: true }) });

/** A candidate that only a person can decide on. It waits by itself, while the loop that made it goes on. */
export const escalation = (input: unknown) =>
  conduct({ schema: Input, input, prepare: ({ of }) => ({ of }) }, async (run, { candidate }) => {
    run.journal.conclude(candidate);
    await offerCommit(run, { outcome: 'escalated', commit: candidate.change.commit, title: candidate.change.summary });
  });

export const escalationId = (run: RunState, number: number) => `${run.id}-c${number}`;

export async function escalate(run: RunState, candidate: Candidate) {
  const workflowId = escalationId(run, candidate.number);
  const args: [unknown] = [{ of: run.id, candidate }];
  await startChild(escalation, { workflowId, args, parentClosePolicy: ParentClosePolicy.ABANDON });
  run.journal.note('waiting', `It waits for its own decision: pawl approve ${workflowId} --apply`, candidate.number);
}
