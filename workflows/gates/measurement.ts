import { measureWork } from '../steps/activities.ts';
import type { Gate } from './gate.ts';

export const measurement: Gate = {
  stage: 'verdict',
  applies: ({ aim }) => aim.kind === 'gain',
  async check(run, { number, change }) {
    await run.steering.unpaused();
    const sides = { run: run.id, candidate: number, before: change.base, after: change.commit };
    const { notices = [], ...comparison } = await measureWork(run, `#${number}: measure`).compare(sides);
    run.journal.noteAll(notices.map((notice) => ({ ...notice, candidate: number })));
    return { status: comparison.keep ? 'passed' : 'failed', reason: comparison.reason, evidence: { comparison } };
  },
};
