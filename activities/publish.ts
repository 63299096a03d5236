import { cancellationSignal } from '@temporalio/activity';
import type { Access } from '../forges/access.ts';
import { openDraft, type Pushed, pushApproved } from '../forges/publish.ts';
import type { Run, Services } from '../platform/runs/run.ts';

export function createPublishActivities({ openRun }: Services) {
  async function onForge<Value>(id: string, work: (run: Run, access: Access) => Promise<Value>) {
    // The HTTP clients are slow to load, and no other command needs them.
    const { withForge } = await import('../forges/access.ts');
    const run = await openRun(id);
    return withForge(run, cancellationSignal(), (access) => work(run, access));
  }
  return {
    pushApproved: (input: { run: string; id: string }) =>
      onForge(input.run, (run, access) => pushApproved(run, input.id, access, cancellationSignal())),

    openDraft: (input: { run: string; pushed: Pushed }) =>
      onForge(input.run, (run, access) => openDraft(run, input.pushed, access)),
  };
}
