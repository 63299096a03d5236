import { patched } from '@temporalio/workflow';
import { agentWork } from '../steps/activities.ts';
import { failGate, type Gate, PASSED } from './gate.ts';

/** One pass says little about a change that makes a check flaky. Only a candidate that got this far pays for more. */
export const steadiness: Gate = {
  stage: 'verdict',
  applies: (_, config) => config.checks.length > 0 && patched('checks-are-repeated'),
  async check(run, { number, change: { commit } }) {
    await run.steering.unpaused();
    const work = agentWork(run, `#${number}: repeat the checks`);
    const { failure, notices } = await work.repeatChecks({ run: run.id, commit });
    run.journal.noteAll(notices.map((notice) => ({ ...notice, candidate: number })));
    return failure ? failGate(run, number, failure, { isRepairable: true }) : PASSED;
  },
};
