import { ParentClosePolicy, sleep, startChild, workflowInfo } from '@temporalio/workflow';
import { runIdOf } from '../domain/inputs.ts';
import { evolve } from './evolve.ts';
import { lightWork, NO_RUN } from './steps/activities.ts';

/**
 * What a schedule starts in place of `evolve`. Temporal skips a start while the last one is open, and an `evolve` stays
 * open until a person decides. This is open only while it works, and leaves it waiting.
 */
export async function nightly(input: unknown): Promise<string> {
  const began = Date.now();
  // A schedule's ids hold colons, which a run's never does, so the two differ.
  const run = runIdOf(workflowInfo().workflowId);
  const child = await startChild(evolve, {
    workflowId: run,
    args: [input],
    parentClosePolicy: ParentClosePolicy.ABANDON,
  });
  const closed = child.result().then(() => true);
  // The looks grow apart, so that a run which is paused for months still leaves a short history.
  const pause = () => sleep(Math.max(1000, (Date.now() - began) / 10)).then(() => false);
  while (!(await Promise.race([closed, pause()]))) {
    if (await lightWork(NO_RUN, 'Look whether it has its result').hasResult({ run })) break;
  }
  return run;
}
