import { RunInput } from '../domain/inputs.ts';
import { withRun } from './steps/frame.ts';
import { takeBaseline } from './steps/measure.ts';

/** Measures HEAD several times: the median and the spread of each metric. */
export const baseline = (input: unknown) =>
  withRun({ schema: RunInput, input, prepare: (own) => ({ ...own, needs: ['checkouts', 'fitness'] }) }, async (run) => {
    await takeBaseline(run);
    run.journal.update({ outcome: 'measured', phase: 'finished' });
  });
