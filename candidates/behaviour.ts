import type { BehaviourResult } from '../domain/behaviour.ts';
import type { Run } from '../platform/runs/run.ts';
import { compareSites } from '../targets/site/behaviour/sites.ts';

/** Compares a commit with the run's original and not with the best so far, so that small losses cannot add up. */
export async function checkCommit(run: Run, commit: string, signal: AbortSignal): Promise<BehaviourResult> {
  await using original = await run.build(run.start, signal);
  await using candidate = commit === run.start ? undefined : await run.build(commit, signal);
  using _busy = await run.machine.busy(signal);
  const began = performance.now();
  const checkouts = { original, candidate: candidate ?? original };
  const found = await compareSites(run, checkouts, run.key('behaviour', commit), signal);
  return { ...found, seconds: (performance.now() - began) / 1000 };
}
