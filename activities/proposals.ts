import { cancellationSignal } from '@temporalio/activity';
import type { RepoLocation } from '../domain/approval.ts';
import type { Proposal, ScanResult } from '../domain/proposals/proposal.ts';
import { correctionOf, isDecided, type Queued } from '../domain/proposals/queued.ts';
import { findAgain } from '../platform/git/moved.ts';
import { readContext } from '../platform/runs/context.ts';
import { readStatus } from '../platform/runs/records.ts';
import type { Services } from '../platform/runs/run.ts';
import { taskItem, taskMark } from '../report/proposal.ts';
import { pendingFile } from '../scan/proposals/pending.ts';
import { queue } from '../scan/proposals/queue.ts';
import { commitTask } from '../scan/proposals/tasks.ts';
import { waitingRoom } from './waiting-room.ts';

export function createProposalActivities({ store }: Services) {
  const repositoryOf = async (run: string) => (await readContext(store, run)).repository;
  return {
    /** The evidence that a person has approved or rejected in this run's project. */
    async decidedProposals({ run }: { run: string }) {
      const decided: Pick<Proposal, 'id' | 'fingerprint'>[] = [];
      for (const id of (await pendingFile(store, (await repositoryOf(run)).project).read()).keys()) {
        const approval = (await readStatus(store, id))?.approval;
        if (approval && isDecided(approval)) decided.push({ id, fingerprint: approval.subject });
      }
      return decided;
    },

    queueProposals: async ({ run, result }: { run: string; result: ScanResult }) =>
      queue(
        { store, room: waitingRoom(store), signal: cancellationSignal() },
        (await repositoryOf(run)).project,
        run,
        result,
      ),

    async commitTask({ run, queued, ...location }: { run: string; queued: Queued } & RepoLocation) {
      const repository = await repositoryOf(run);
      const root = await findAgain(repository, location);
      const entry = { text: taskItem(queued), mark: taskMark(queued) };
      return commitTask({ ...repository, root }, queued, entry, cancellationSignal());
    },

    /** Resolves to the id under which the correction of a contradiction waits. */
    async queueCorrection({ queued: { proposal, scan } }: { queued: Queued }) {
      const correction = correctionOf(proposal);
      const room = waitingRoom(store);
      const { queued } = await room.standingOf(correction.id);
      if (queued?.scan !== scan) await room.ask({ proposal: correction, scan, corrects: proposal.id });
      return correction.id;
    },
  };
}
