import { resolve } from 'node:path';
import type { Command } from 'commander';
import type { ReviewInput } from '../../domain/quorum/inputs.ts';
import type { RunRecord } from '../../domain/record.ts';
import { type RunOptions, runCommand } from '../options.ts';

export function registerReview(program: Command) {
  runCommand(program, 'review', 'Have a quorum of reviewers decide on one change', 'pawl review --ref my-branch')
    .option('--ref <ref>', 'a branch, tag or commit to review')
    .option('--patch <file>', 'a patch to review')
    .option('--votes <file>', 'votes on HEAD, cast elsewhere, to check and count')
    .option('--author <name>', 'the agent, model or reviewer that made the change, and so has no vote')
    .option('--task <text>', 'what the change is meant to do')
    .action(async ({ ref, patch, votes, author, task, ...options }: RunOptions & ReviewInput) => {
      const { describeIndependence, describeVote } = await import('../../report/review.ts');
      const { runWorkflow } = await import('../runs.ts');
      const { printRow } = await import('../terminal.ts');
      const input = { ref, patch: patch && resolve(patch), votes: votes && resolve(votes), author, task };
      const show = (record: RunRecord) => {
        const { review } = record;
        if (!review) return;
        for (const ballot of review.ballots)
          printRow('vote', `${ballot.reviewer} (${ballot.lens}): ${describeVote(ballot)}. ${ballot.reason}`);
        printRow('voices', describeIndependence(review.independence));
      };
      await runWorkflow('review', { ...options, show }, { input });
    });
}
