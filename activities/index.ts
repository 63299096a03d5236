import { createDraftActivities } from './candidates/draft.ts';
import { createPatchActivities } from './candidates/patches.ts';
import { createScanActivities } from './detectors/activities.ts';
import { createFitnessActivities } from './fitness/index.ts';
import { createPublishActivities } from './forges/index.ts';
import { createBehaviourActivities } from './gates/behaviour/index.ts';
import { createCheckActivities } from './gates/checks.ts';
import { createBranchActivities } from './git/branches.ts';
import { createJudgingActivities } from './judging/index.ts';
import { createProposalActivities } from './proposals/index.ts';
import type { Services } from './run.ts';
import { createJournalActivities } from './runs/journal.ts';
import { createPrepareActivities } from './runs/prepare.ts';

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
