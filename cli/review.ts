import { resolve } from 'node:path';
import type { ReviewInput } from '../domain/inputs.ts';
import type { RunRecord } from '../domain/record.ts';
import { describeIndependence, describeVote } from '../report/review.ts';
import type { RunOptions } from './options.ts';
import { runWorkflow } from './runs.ts';
import { printRow } from './terminal.ts';

function show({ review }: RunRecord) {
  if (!review) return;
  for (const ballot of review.ballots)
    printRow('vote', `${ballot.reviewer} (${ballot.lens}): ${describeVote(ballot)}. ${ballot.reason}`);
  printRow('voices', describeIndependence(review.independence));
}

export async function review({ ref, patch, votes, author, task, ...options }: RunOptions & ReviewInput) {
  const input = { ref, patch: patch && resolve(patch), votes: votes && resolve(votes), author, task };
  await runWorkflow('review', { ...options, show }, { input });
}
