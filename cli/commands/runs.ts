import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { command, type RunOptions, runCommand, wholeNumber, withJson } from '../options.ts';

type TryOptions = RunOptions & { patch?: string; ref?: string; hypothesis?: string; ci?: boolean; summary?: string };

const runWorkflow: typeof import('../runs.ts').runWorkflow = async (...args) =>
  (await import('../runs.ts')).runWorkflow(...args);

export function registerRuns(program: Command) {
  runCommand(program, 'baseline', 'Measure HEAD: the median and spread of each metric', 'pawl baseline').action(
    async (options: RunOptions) => void (await runWorkflow('baseline', options, { needs: ['fitness'] })),
  );

  const summaryFile = new Option('--summary <file>', 'add the summary to this file (default: $GITHUB_STEP_SUMMARY)');
  runCommand(program, 'try', 'Give one change one verdict', 'pawl try --ref my-branch')
    .option('--patch <file>', 'a patch to try')
    .option('--ref <ref>', 'a branch, tag or commit to try')
    .option('--hypothesis <text>', 'an idea for the builder to carry out')
    .option('--ci', 'write a Markdown summary; exit with 1 on a proven regression, 3 if it cannot be judged')
    .addOption(summaryFile.implies({ ci: true }))
    .action(async ({ patch, ref, hypothesis, ci, summary, ...options }: TryOptions) => {
      const input = { patch: patch && resolve(patch), ref, hypothesis, ci };
      const run = () =>
        runWorkflow('experiment', options, { needs: hypothesis ? ['fitness', 'builder'] : ['fitness'], input });
      await (ci ? (await import('../ci.ts')).tryInCi(run, { summary, json: options.json }) : run());
    });

  runCommand(program, 'evolve', 'Improve the project, one proven change at a time', 'pawl evolve --iterations 10')
    .option('--iterations <n>', 'try this many candidates, with no stop for a plateau', wholeNumber(1, 100_000))
    .action(async ({ iterations, ...options }: RunOptions & { iterations?: number }) => {
      await runWorkflow('evolve', options, { needs: ['fitness', 'builder'], input: { iterations } });
    });

  withJson(command(program, 'demo', 'Evolve a small example site; needs no model or key', 'pawl demo'))
    .option('--iterations <n>', 'try this many candidates', wholeNumber(1, 100_000), 3)
    .action(async (options) => (await import('../demo.ts')).demo(options));

  const fuseExample = 'pawl fuse "Fix the date parser" --test "npm test" --live ./smoke.sh';
  runCommand(program, 'fuse <task>', 'Have a panel draft one task, and prove the best draft', fuseExample)
    .option('--test <command>', 'must fail before the change and pass after it (default: fusion.test)')
    .option('--live <command>', 'must pass against the winner; or journey:FILE (default: fusion.live)')
    .action(async (task: string, { test, live, ...options }: RunOptions & { test?: string; live?: string }) => {
      await runWorkflow('fuse', options, { input: { task, test, live } });
    });

  runCommand(program, 'review', 'Have a quorum of reviewers decide on one change', 'pawl review --ref my-branch')
    .option('--ref <ref>', 'a branch, tag or commit to review')
    .option('--patch <file>', 'a patch to review')
    .option('--votes <file>', 'votes on HEAD, cast elsewhere, to check and count')
    .option('--author <name>', 'the agent, model or reviewer that made the change, and so has no vote')
    .option('--task <text>', 'what the change is meant to do')
    .action(async (options) => (await import('../review.ts')).review(options));
}
