import { measureWork } from '../steps/activities.ts';
import { failGate, type Gate, PASSED } from './gate.ts';

/** A failure is not sent back for repair: each round would tell the builder more of the holdout. */
export const holdout: Gate = {
  stage: 'verdict',
  applies: ({ aim }, { fitness }) => aim.kind === 'gain' && fitness.command?.holdout !== undefined,
  async check(run, { number, change }) {
    await run.steering.unpaused();
    const sides = { run: run.id, candidate: number, before: change.base, after: change.commit };
    const reason = await measureWork(run, `#${number}: measure the holdout`).measureHoldout(sides);
    return reason ? failGate(run, number, reason) : PASSED;
  },
};
