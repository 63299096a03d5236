import { type BranchOrder, createBranch } from '../platform/git/branches.ts';
import type { Services } from '../platform/runs/run.ts';
import { createTargets } from '../targets/index.ts';
import { createCandidateActivities } from './candidates.ts';
import { createJournalActivities } from './journal.ts';
import { createJudgingActivities } from './judging.ts';
import { createPrepareActivities } from './prepare.ts';
import { createProposalActivities } from './proposals.ts';
import { createPublishActivities } from './publish.ts';
import { createScanActivities } from './scan.ts';
import { createOnRun } from './step.ts';

/** `searchable` says whether the namespace has pawl's search attributes. */
export function createActivities(services: Services, { searchable, home }: { searchable: boolean; home: string }) {
  const targets = createTargets();
  const onRun = createOnRun(services, targets);
  return {
    activities: {
      ...createPrepareActivities(services, searchable),
      ...createJournalActivities(services),
      ...createCandidateActivities(onRun),
      ...createJudgingActivities(onRun),
      ...createScanActivities(services, onRun),
      ...createProposalActivities(services),
      ...createPublishActivities(onRun),
      createBranch: (order: BranchOrder): Promise<string> => createBranch(home, services.store, order),
    },
    async [Symbol.asyncDispose]() {
      await Promise.all(targets.map((target) => target.close?.()));
    },
  };
}

export type Activities = ReturnType<typeof createActivities>['activities'];
