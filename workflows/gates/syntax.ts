import { lightWork } from '../steps/activities.ts';
import { failGate, type Gate, PASSED } from './gate.ts';

/** A task's project may have no build or check that would notice. */
export const syntax: Gate = {
  stage: 'draft',
  applies: ({ aim }) => aim.kind === 'panel',
  async check(run, { number, change: { base, commit } }) {
    const message = await lightWork(run, `#${number}: parse`).checkSyntax({ run: run.id, base, commit });
    return message ? failGate(run, number, { code: 'check-failed', message }) : PASSED;
  },
};
