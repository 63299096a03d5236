import type { Notice } from '../../domain/events.ts';
import { isGone, type Proposal, type ScanResult } from '../../domain/proposals/proposal.ts';
import type { Queued } from '../../domain/proposals/queued.ts';
import { correctionId, isDecided, isOverdue } from '../../domain/proposals/queued.ts';
import { PawlError } from '../../domain/reasons.ts';
import type { RunRecord } from '../../domain/record.ts';
import { count } from '../../domain/text.ts';
import type { Store } from '../../platform/store/store.ts';
import { takeTurn } from '../../platform/turns.ts';
import { pendingFile } from './pending.ts';

const GONE = 'Its cause is gone.';

/** Where a proposal's id stands. An id that never waited has neither a record nor a round. */
export interface Standing {
  open: boolean;
  record?: RunRecord;
  queued?: Queued;
}

/** The workflows in which proposals wait. Only one caller at a time may handle an id. */
export interface WaitingRoom {
  /** Waits for a workflow that is just starting or ending. */
  standingOf(id: string): Promise<Standing>;
  /** Ends a wait, if there is one. A person's decision may still come first. */
  withdraw(id: string, reason: string): Promise<Standing>;
  /** Begins a round, in place of any that is open. Once this resolves, a decision counts. */
  ask(question: Omit<Queued, 'round'>): Promise<void>;
}

interface Desk {
  store: Store;
  room: WaitingRoom;
  signal: AbortSignal;
  remindAfter?: number;
  /** Ticks a proposal's tasks, and says whether it had any. */
  tick(id: string): Promise<boolean>;
}

type Fate = 'queued' | 'waiting' | 'decided';

/** Undefined if a person has to be asked. An approval counts only while its cause has stayed, and not for ever. */
function fateOf(
  { fingerprint }: Proposal,
  { open, record, queued }: Standing,
  scan: string,
  approvalCounts: boolean,
): Fate | undefined {
  // An earlier attempt at this very step.
  if (queued?.scan === scan) return 'queued';
  if (queued?.proposal.fingerprint !== fingerprint) return undefined;
  if (open) return 'waiting';
  const state = record?.approval?.state;
  return state === 'rejected' || (state === 'approved' && approvalCounts) ? 'decided' : undefined;
}

/** Brings a project's waiting proposals in line with one scan. Resolves to the ids that this scan put before a person. */
export async function queue(
  { store, room, signal, remindAfter, tick }: Desk,
  project: string,
  scan: string,
  result: ScanResult,
) {
  using _turn = await takeTurn('queue', project, signal);
  const file = pendingFile(store, project);
  const pending = await file.read();
  const notices: Notice[] = [];

  async function close({ id, title }: Proposal) {
    const { open } = await room.standingOf(id);
    const { record } = await room.withdraw(id, GONE);
    await room.withdraw(correctionId(id), GONE);
    if (open && !isDecided(record?.approval)) notices.push({ code: 'closed', message: `${id}: ${title}. ${GONE}` });
    try {
      // An earlier round may have written a task too.
      const mayHaveTask = record?.approval?.branch || (record?.round ?? 1) > 1;
      if (mayHaveTask && (await tick(id)))
        notices.push({ code: 'closed', message: `${id} is done, and ticked on pawl/tasks: ${title}.` });
    } catch (error) {
      if (!(error instanceof PawlError)) throw error;
      // It stays pending, so that the next scan tries again.
      return void notices.push({ code: 'notice', message: error.message });
    }
    // A rejection lasts. Anything else is news if it comes back.
    if (record?.approval?.state !== 'rejected') pending.delete(id);
  }

  async function offer(proposal: Proposal): Promise<Fate> {
    const { id } = proposal;
    const standing = await room.standingOf(id);
    const approval = standing.record?.approval;
    const isUndone = pending.has(id) && isOverdue(approval, Date.now(), remindAfter);
    const fate = fateOf(proposal, standing, scan, pending.has(id) && !isUndone);
    // A round can begin although `ask` fails. But while the record shows an approval, an entry would make that count.
    if (approval?.state !== 'approved') pending.set(id, proposal);
    if (!fate) await room.ask({ proposal, scan, undoneSince: isUndone ? approval?.at : undefined });
    pending.set(id, proposal);
    return fate ?? 'queued';
  }

  const fates = await all([...pending.values()].filter((proposal) => isGone(proposal, result)).map(close))
    .then(() => all(result.proposals.map(offer)))
    .finally(() => file.write(pending));

  const idsOf = (fate: Fate) => result.proposals.flatMap(({ id }, at) => (fates[at] === fate ? id : []));
  const [queued, waiting] = [idsOf('queued'), idsOf('waiting')];
  if (waiting.length > 0) notices.push({ code: 'waiting', message: `Still undecided: ${waiting.join(', ')}.` });
  if (queued.length > 0) {
    const message = `${count(queued.length, 'proposal')} queued. Decide with \`pawl approve ID... --apply\` or \`pawl reject ID...\`.`;
    notices.push({ code: 'waiting', message });
  }
  return { queued, notices };
}

/** Fails only when all have settled, so that none goes on after the turn is over. */
async function all<Value>(work: Promise<Value>[]): Promise<Value[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
