import { randomInt } from 'node:crypto';
import { type BehaviourResult, ONLY_CHECKS, verdictOf } from '../domain/behaviour.ts';
import { sum } from '../domain/lists.ts';
import { compareOutput } from './behaviour-command.ts';
import type { Step } from './step.ts';

/** Compares a commit with the run's original and not with the best so far, so that small losses cannot add up. */
export async function compareBehaviour(
  { run, targets, signal }: Pick<Step, 'run' | 'signal' | 'targets'>,
  commit: string,
  base = run.start,
): Promise<BehaviourResult> {
  const commits = { original: run.start, base, candidate: commit };
  const comparing = { commits, folder: run.key('behaviour', commit), seed: randomInt(2 ** 31), signal };
  const { behaviour, fitness } = run.config;
  const all: BehaviourResult[] = [];
  for (const target of targets) if (target.compareBehaviour) all.push(await target.compareBehaviour(run, comparing));
  if (behaviour.command) all.push(await compareOutput(run, behaviour.command, comparing));
  const findings = all.flatMap((each) => each.findings);
  const compared = all.flatMap((each) => each.compared ?? []).join(' ');
  return {
    verdict: verdictOf(findings),
    findings,
    screenshots: all.flatMap(({ screenshots }) => screenshots),
    compared: compared || (fitness.lighthouse ? undefined : ONLY_CHECKS),
    seed: comparing.seed,
    seconds: sum(all.map(({ seconds }) => seconds)),
  };
}
