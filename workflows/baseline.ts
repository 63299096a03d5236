import { RunInput } from '../domain/inputs.ts';
import { takeBaseline } from './steps/ends.ts';
import { conduct } from './steps/run.ts';

/** Measures HEAD several times: the median and the spread of each metric. */
export const baseline = (input: unknown) =>
  conduct({ schema: RunInput, input, prepare: (own) => ({ ...own, needs: ['checkouts', 'fitness'] }) }, async (run) => {
    await takeBaseline(run);
    run.journal.update({ outcome: 'measured', phase: 'finished' });
  });
