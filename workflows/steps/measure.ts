import { isCancellation } from '@temporalio/workflow';
import { describeChange, describeSummary } from '../../domain/measurement/describe.ts';
import type { Baseline, MetricChange } from '../../domain/measurement/results.ts';
import { PawlError } from '../../domain/reasons.ts';
import { findCheckFailure } from '../gates/checks.ts';
import { measureWork } from './activities.ts';
import { reasonOf } from './failures.ts';
import { optional, type RunState } from './run.ts';

/** Checks and measures the starting commit, so that what is wrong with it is said before any agent is paid. */
export async function takeBaseline(run: RunState, options: { brief?: boolean } = {}): Promise<Baseline> {
  await run.steering.enter('baseline');
  const failure = await findCheckFailure(run, run.start);
  if (failure) throw new PawlError(failure.code, `HEAD fails before any change is made. ${failure.message}`);
  const { checks, fitness } = run.config;
  if (checks.length === 0 && !fitness.lighthouse)
    run.journal.note('notice', 'There are no `checks`, so nothing tests that a faster candidate still does its job.');
  await run.steering.unpaused();
  const { notices, ...baseline } = await measureWork(run, 'HEAD: measure').measureBaseline({ run: run.id, ...options });
  run.journal.found({ baseline });
  run.journal.note('baseline', baseline.metrics.map(describeSummary).join('\n'));
  run.journal.noteAll(notices);
  return baseline;
}

/** Measures the best commit against the start, afresh. A failure here loses no work, and gives no metrics. */
export async function confirmTotal(run: RunState, best: string): Promise<MetricChange[] | undefined> {
  try {
    const work = measureWork(optional(run), 'Measure the best commit against the start');
    const { notices = [], ...total } = await work.measureTotal({ run: run.id, best });
    run.journal.found({ total });
    run.journal.noteAll(notices);
    run.journal.note('total', total.metrics.map(describeChange).join('\n'));
    return total.metrics;
  } catch (error) {
    if (isCancellation(error)) throw error;
    run.journal.note('failed', `The total gain could not be measured. ${reasonOf(error).message}`);
    return undefined;
  }
}
