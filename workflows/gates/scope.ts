import { type Gate, PASSED } from './gate.ts';

/** The scope guard has given its opinion when the change was committed. */
export const scope: Gate = {
  stage: 'draft',
  async check({ journal }, { number, change: { violation } }) {
    if (!violation) return PASSED;
    journal.note('gate-failed', `Out of scope: ${violation}`, number);
    return { status: 'failed', reason: { code: 'scope', message: violation } };
  },
};
