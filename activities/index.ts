import { createCheckActivities } from '../candidates/checks/index.ts';
import { createDraftActivities } from '../candidates/draft.ts';
import { createPatchActivities } from '../candidates/patches.ts';
import { createBranchActivities } from '../platform/git/branches.ts';
import type { Services } from '../platform/runs/run.ts';
import { createBehaviourActivities } from './behaviour.ts';
import { createJournalActivities } from './journal.ts';
import { createJudgingActivities } from './judging.ts';
import { createFitnessActivities } from './measure.ts';
import { createPrepareActivities } from './prepare.ts';
import { createProposalActivities } from './proposals.ts';
import { createPublishActivities } from './publish.ts';
import { createScanActivities } from './scan.ts';

/** `searchable` says whether the namespace has pawl's search attributes. */
export function createActivities(services: Services, { searchable, home }: { searchable: boolean; home: string }) {
  const fitness = createFitnessActivities(services);
  return {
    activities: {
      ...createPrepareActivities(services, searchable),
      ...createJournalActivities(services),
      ...createDraftActivities(services),
      ...createPatchActivities(services),
      ...createCheckActivities(services),
      ...createBranchActivities(services, home),
      ...createJudgingActivities(services),
      ...createScanActivities(services),
      ...createPublishActivities(services),
      ...createProposalActivities(services),
      ...fitness.activities,
      ...createBehaviourActivities(services),
    },
    [Symbol.asyncDispose]: fitness.close,
  };
}

export type Activities = ReturnType<typeof createActivities>['activities'];
