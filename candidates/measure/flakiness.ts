import { orderOfPair } from '../../domain/measurement/samples.ts';
import type { Reason } from '../../domain/reasons.ts';
import { type Failure, isUnmeasurable, type Sampling, sampler } from './sampling.ts';

/** Of each side. A source that fails every other time is then caught nineteen times in twenty. */
const FURTHER_SAMPLES = 12;
/** So many failures more than the incumbent's are the candidate's own doing. */
const MOST_EXTRA_FAILURES = 2;

interface Flakiness {
  /** Set if it is flaky. */
  reason?: Reason;
  /** What it took to tell. */
  samples: number;
  seconds: number;
}

/** For a winner of which a sample failed: whether it fails more often than the incumbent. */
export async function flakinessOf(sampling: Sampling, failures: Failure[] = []): Promise<Flakiness> {
  const own = failures.find(({ side }) => side === 'after');
  if (!own) return { samples: 0, seconds: 0 };
  const began = performance.now();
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
  const cost = { samples: 2 * FURTHER_SAMPLES, seconds: (performance.now() - began) / 1000 };
  if (failed.after - failed.before <= MOST_EXTRA_FAILURES) return cost;
  const counts = `${failed.after} of ${FURTHER_SAMPLES} further samples failed, against ${failed.before} of the best commit's`;
  const message = `It makes measuring fail now and then: ${counts}. ${own.message}`;
  return { ...cost, reason: { code: 'unmeasurable', message } };
}
