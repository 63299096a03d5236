import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { command, type RunOptions, runCommand, wholeNumber, withJson } from '../options.ts';

type TryOptions = RunOptions & { patch?: string; ref?: string; hypothesis?: string; ci?: boolean; summary?: string };

export function registerLoop(program: Command) {
  runCommand(program, 'baseline', 'Measure HEAD: the median and spread of each metric', 'pawl baseline').action(
    async (options: RunOptions) => {
      const { runWorkflow } = await import('../runs.ts');
      await runWorkflow('baseline', options, { needs: ['fitness'] });
    },
  );

  runCommand(program, 'try', 'Give one change one verdict', 'pawl try --ref my-branch')
    .option('--patch <file>', 'a patch to try')
    .option('--ref <ref>', 'a branch, tag or commit to try')
    .option('--hypothesis <text>', 'an idea for the builder to carry out')
    .option('--ci', 'write a Markdown summary; exit with 1 on a proven regression, 3 if it cannot be judged')
    .addOption(
      new Option('--summary <file>', 'add the summary to this file (default: $GITHUB_STEP_SUMMARY)').implies({
        ci: true,
      }),
    )
    .action(async ({ patch, ref, hypothesis, ci, summary, ...options }: TryOptions) => {
      const { runWorkflow } = await import('../runs.ts');
      const input = { patch: patch && resolve(patch), ref, hypothesis, ci };
      const run = () =>
        runWorkflow('experiment', options, { needs: hypothesis ? ['fitness', 'builder'] : ['fitness'], input });
      await (ci ? (await import('../ci.ts')).tryInCi(run, { summary, json: options.json }) : run());
    });

  runCommand(program, 'evolve', 'Improve the project, one proven change at a time', 'pawl evolve --iterations 10')
    .option('--iterations <n>', 'try this many candidates, with no stop for a plateau', wholeNumber(1, 100_000))
    .action(async ({ iterations, ...options }: RunOptions & { iterations?: number }) => {
      const { runWorkflow } = await import('../runs.ts');
      await runWorkflow('evolve', options, { needs: ['fitness', 'builder'], input: { iterations } });
    });

  withJson(command(program, 'demo', 'Evolve a small example site; needs no model or key', 'pawl demo'))
    .option('--iterations <n>', 'try this many candidates', wholeNumber(1, 100_000), 3)
    .action(async (options) => (await import('../demo.ts')).demo(options));
}
