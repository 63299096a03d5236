import { cancellationSignal, getClient } from '@temporalio/activity';
import type { RepoLocation } from '../domain/approval.ts';
import type { Proposal, ScanResult } from '../domain/proposals/proposal.ts';
import { correctionOf, isDecided, isOverdue, type Queued } from '../domain/proposals/queued.ts';
import { findAgain } from '../platform/git/moved.ts';
import { readContext } from '../platform/runs/context.ts';
import { readStatus } from '../platform/runs/records.ts';
import type { Services } from '../platform/runs/run.ts';
import { taskItem, taskMark } from '../report/proposal.ts';
import { pendingFile } from '../scan/proposals/pending.ts';
import { queue } from '../scan/proposals/queue.ts';
import { noteIdentity } from '../scan/proposals/recall.ts';
import { commitTask, removeTask, tickTask } from '../scan/proposals/tasks.ts';
import { waitingRoom } from './waiting-room.ts';

export function createProposalActivities({ store }: Services) {
  const repositoryOf = async (run: string) => (await readContext(store, run)).repository;
  const openRoom = () => waitingRoom({ store, client: getClient(), signal: cancellationSignal() });
  return {
    /** The evidence that a person has approved or rejected in this run's project. An old approval no longer counts. */
    async decidedProposals({ run }: { run: string }) {
      const decided: Pick<Proposal, 'id' | 'fingerprint'>[] = [];
      const { repository, config } = await readContext(store, run);
      for (const id of (await pendingFile(store, repository.project).read()).keys()) {
        const approval = (await readStatus(store, id))?.approval;
        if (approval && isDecided(approval) && !isOverdue(approval, Date.now(), config.scan.remindAfter))
          decided.push({ id, fingerprint: approval.subject });
      }
      return decided;
    },

    async queueProposals({ run, result }: { run: string; result: ScanResult }) {
      const { repository, config } = await readContext(store, run);
      const signal = cancellationSignal();
      const tick = (id: string) => tickTask(repository, id, signal);
      await noteIdentity(store, repository);
      return queue(
        { store, room: openRoom(), signal, tick, remindAfter: config.scan.remindAfter },
        repository.project,
        run,
        result,
      );
    },

    async commitTask({ run, queued, ...location }: { run: string; queued: Queued } & RepoLocation) {
      const repository = await repositoryOf(run);
      const root = await findAgain(repository, location);
      const entry = { text: taskItem(queued), mark: taskMark(queued) };
      return commitTask({ ...repository, root }, queued, entry, cancellationSignal());
    },

    removeTask: async ({ run, queued }: { run: string; queued: Queued }) =>
      removeTask(await repositoryOf(run), queued, taskMark(queued), cancellationSignal()),

    /** Resolves to the id under which the correction of a contradiction waits. */
    async queueCorrection({ queued: { proposal, scan } }: { queued: Queued }) {
      const correction = correctionOf(proposal);
      const room = openRoom();
      const { queued, record } = await room.standingOf(correction.id);
      // An undo withdraws the correction, and the next approval brings it back.
      if (queued?.scan !== scan || record?.approval?.state === 'withdrawn')
        await room.ask({ proposal: correction, scan, corrects: proposal.id });
      return correction.id;
    },
  };
}
