import { orderOfPair } from '../../domain/measurement/samples.ts';
import type { Reason } from '../../domain/reasons.ts';
import { type Failure, isUnmeasurable, type Sampling, sampler } from './sampling.ts';

/** Of each side. A source that fails every other time is then caught nineteen times in twenty. */
const FURTHER_SAMPLES = 12;
/** So many failures more than the incumbent's are the candidate's own doing. */
const MOST_EXTRA_FAILURES = 2;

/** For a winner of which a sample failed: whether it fails more often than the incumbent. Gives the reason if so. */
export async function flakinessOf(sampling: Sampling, failures: Failure[] = []): Promise<Reason | undefined> {
  const own = failures.find(({ side }) => side === 'after');
  if (!own) return undefined;
  await using sides = new AsyncDisposableStack();
  const sample = sampler(sampling, sides);
  const failed = { before: 0, after: 0 };
  for (let taken = 0; taken < FURTHER_SAMPLES; taken++) {
    for (const side of orderOfPair(taken)) {
      await sample({ side, source: own.source, depth: 'fast', stage: 'screen' }).catch((error) => {
        if (!isUnmeasurable(error)) throw error;
        failed[side]++;
      });
    }
  }
  if (failed.after - failed.before <= MOST_EXTRA_FAILURES) return undefined;
  const counts = `${failed.after} of ${FURTHER_SAMPLES} further samples failed, against ${failed.before} of the best commit's`;
  return { code: 'unmeasurable', message: `It makes measuring fail now and then: ${counts}. ${own.message}` };
}
