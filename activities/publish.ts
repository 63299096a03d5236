import type { Step } from '../candidates/step.ts';
import type { RepoLocation } from '../domain/approval.ts';
import type { Access } from '../forges/access.ts';
import { openDraft, type Pushed, pushApproved } from '../forges/publish.ts';
import * as texts from '../report/pull-request.ts';
import type { OnRun } from './step.ts';

async function onForge<Value>(
  { run, signal }: Step,
  location: RepoLocation | undefined,
  work: (access: Access) => Promise<Value>,
) {
  // The HTTP clients are slow to load, and no other command needs them.
  const { withForge } = await import('../forges/access.ts');
  return withForge({ ...run, ...location }, signal, work);
}

export const createPublishActivities = (onRun: OnRun) => ({
  pushApproved: onRun((step, { id, location }: { id: string; location?: RepoLocation }) =>
    onForge(step, location, (access) => pushApproved(step.run, id, access, texts, step.signal)),
  ),

  openDraft: onRun((step, { pushed, location }: { pushed: Pushed; location?: RepoLocation }) =>
    onForge(step, location, (access) => openDraft(step.run, pushed, access, step.signal)),
  ),
});
