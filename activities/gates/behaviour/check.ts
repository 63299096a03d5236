import { excuse } from '../../../domain/behaviour/compare.ts';
import type { BehaviourResult } from '../../../domain/behaviour/results.ts';
import type { Run } from '../../run.ts';
import { getJson, putJson } from '../../store/store.ts';
import { compareSites } from './sites.ts';

const resultKey = (run: Run, commit: string) => run.key('behaviour', commit, 'result.json');

async function compareWithOriginal(run: Run, commit: string, signal: AbortSignal): Promise<BehaviourResult> {
  await using original = await run.build(run.start, signal);
  await using candidate = commit === run.start ? undefined : await run.build(commit, signal);
  using _busy = await run.machine.busy(signal);
  const began = performance.now();
  const found = await compareSites(
    run,
    { original, candidate: candidate ?? original },
    run.key('behaviour', commit),
    signal,
  );
  const result = { ...found, seconds: (performance.now() - began) / 1000 };
  await putJson(run.store, resultKey(run, commit), result);
  return result;
}

/** Compares `after` with the run's original and not with `before`, so that small losses cannot add up. */
export async function checkCommit(
  run: Run,
  before: string,
  after: string,
  signal: AbortSignal,
): Promise<BehaviourResult> {
  const result = await compareWithOriginal(run, after, signal);
  if (result.verdict !== 'unverified' || before === run.start) return result;
  const accepted =
    (await getJson<BehaviourResult>(run.store, resultKey(run, before))) ??
    (await compareWithOriginal(run, before, signal));
  return { ...result, ...excuse(result.findings, accepted.findings) };
}
