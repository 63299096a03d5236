import type { BehaviourResult } from '../domain/behaviour.ts';
import type { Compared } from '../platform/plugins/target.ts';
import type { Step } from './step.ts';

const WORST_FIRST = ['broken', 'unverified'] as const;

/** Compares a commit with the run's original and not with the best so far, so that small losses cannot add up. */
export async function compareBehaviour(
  { run, targets, signal }: Pick<Step, 'run' | 'signal' | 'targets'>,
  commit: string,
): Promise<BehaviourResult> {
  await using original = await run.build(run.start, signal);
  await using candidate = commit === run.start ? undefined : await run.build(commit, signal);
  using _busy = await run.machine.busy(signal);
  const began = performance.now();
  const builds = { original, candidate: candidate ?? original };
  const all: Compared[] = [];
  for (const target of targets)
    if (target.compareBehaviour)
      all.push(await target.compareBehaviour(run, builds, run.key('behaviour', commit), signal));
  return {
    verdict: WORST_FIRST.find((worst) => all.some(({ verdict }) => verdict === worst)) ?? 'passed',
    findings: all.flatMap(({ findings }) => findings),
    screenshots: all.flatMap(({ screenshots }) => screenshots),
    seconds: (performance.now() - began) / 1000,
  };
}
