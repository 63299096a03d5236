import { patched } from '@temporalio/workflow';
import { lightWork } from '../steps/activities.ts';
import { failGate, type Gate, PASSED } from './gate.ts';

/** It only reads the change, but is a `verdict` gate because only those can leave a doubt for a person. */
export const tampering: Gate = {
  stage: 'verdict',
  applies: ({ aim }, config) => aim.kind === 'gain' && Boolean(config.fitness.command) && patched('tampering-gate'),
  async check(run, { number, change }) {
    const sides = { run: run.id, before: change.base, after: change.commit };
    const [found] = await lightWork(run, `#${number}: look for tampering`).findTampering(sides);
    if (!found) return PASSED;
    const reason = { code: 'tampering', message: found.message } as const;
    return found.isCertain ? failGate(run, number, reason, { isRepairable: true }) : { status: 'doubtful', reason };
  },
};
