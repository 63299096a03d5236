import { CancellationScope, condition, defineUpdate, setHandler } from '@temporalio/workflow';
import {
  type Approval,
  type Decided,
  decide,
  describeDecision,
  type RepoLocation,
  repeats,
  repoLocationIn,
} from '../../domain/approval.ts';
import type { RunStatus } from '../../domain/record.ts';
import { firstLine } from '../../domain/text.ts';
import { reasonOf } from './failures.ts';
import { type Journal, now } from './journal.ts';

/** Past this, a flood of bad signals no longer grows the record. */
const MOST_IGNORED = 50;

interface Question {
  /** The run's outcome, announced in the same breath as the wait, so that no approval can come too early. */
  outcome: RunStatus['outcome'];
  subject: string;
  title: string;
  expiresMs: number;
  /** What an approval with `apply` does. It resolves to the branch that it wrote, and must not hold the run. */
  apply(location: RepoLocation): Promise<string>;
}

/** The human gate. It listens from a workflow's first moment, so that an early decision is refused and not saved up. */
export class ApprovalGate {
  readonly signals = {
    approve: (payload: unknown) => void this.#receive('approve', payload),
    reject: (payload: unknown) => void this.#receive('reject', payload),
  };
  #journal: Journal;
  #approval: Approval | undefined;
  /** Set while a decision is being carried out. */
  #pending: { location: RepoLocation; answer?: Decided } | undefined;
  #ignored = 0;

  constructor(journal: Journal) {
    this.#journal = journal;
    for (const action of ['approve', 'reject'] as const) {
      setHandler(defineUpdate<Decided, [unknown]>(action), async (payload) => {
        const decided = this.#receive(action, payload);
        const pending = this.#pending;
        if (!decided.accepted || !pending) return decided;
        await CancellationScope.nonCancellable(() => condition(() => pending.answer !== undefined));
        return pending.answer as Decided;
      });
    }
  }

  /** Notes a signal or update that has no effect. */
  ignore(name: string, why: string) {
    if (++this.#ignored > MOST_IGNORED) return;
    const last = this.#ignored === MOST_IGNORED ? ' Further ones are ignored without a note.' : '';
    this.#journal.note('ignored', `"${firstLine(name, 50)}" was ignored: ${firstLine(why, 500)}.${last}`);
  }

  /** Ends a wait without a decision, because what it was about is gone. */
  withdraw(reason: string) {
    if (this.#approval?.state === 'waiting')
      this.#approval = { ...this.#approval, state: 'withdrawn', reason, at: now() };
  }

  /** Waits for a person. If applying fails, it says why and waits again, so that the work is not lost. */
  async ask({ outcome, subject, title, expiresMs, apply }: Question): Promise<Approval> {
    const journal = this.#journal;
    const deadline = Date.now() + expiresMs;
    const expiresAt = new Date(deadline).toISOString();
    const waiting: Approval = { state: 'waiting', subject, title: firstLine(title), expiresAt };
    journal.note('waiting', `It waits for approve or reject until ${expiresAt}.`);
    journal.update({ outcome, phase: 'waiting', approval: waiting });
    for (;;) {
      this.#approval = waiting;
      await journal.flush();
      // A decision that has been taken is carried out, and what it wrote is on record, whatever is cancelled now.
      const isDecided = () => this.#approval !== waiting;
      await condition(isDecided, Math.max(1, deadline - Date.now())).catch((error) => {
        if (isDecided()) return;
        this.withdraw('The run was cancelled.');
        throw error;
      });
      if (!isDecided()) this.#approval = { ...waiting, state: 'expired', at: now() };
      const decision = this.#approval;
      const answer = await CancellationScope.nonCancellable(() => this.#carryOut(decision, apply));
      await journal.flush();
      if (this.#pending) this.#pending.answer = answer;
      this.#pending = undefined;
      if (answer.accepted) return answer.approval;
    }
  }

  #receive(action: 'approve' | 'reject', payload: unknown): Decided {
    const approval = this.#approval;
    // Whoever lost the answer, as to a crash, sends the decision again.
    if (this.#pending && approval && repeats(approval, action, payload)) return { accepted: true, approval };
    const decided = decide(approval, action, payload, now());
    if (decided.accepted) {
      this.#approval = decided.approval;
      this.#pending = { location: repoLocationIn(payload) };
    } else this.ignore(action, decided.why);
    return decided;
  }

  async #carryOut(decision: Approval, apply: Question['apply']): Promise<Decided> {
    const journal = this.#journal;
    const { state, reason } = decision;
    const write = () => apply(this.#pending?.location ?? {});
    if (state === 'expired') journal.note('expired', 'Nobody decided in time. Nothing was applied.');
    if (state === 'withdrawn') journal.note('closed', reason ?? 'It no longer waits.');
    if (state === 'approved' || state === 'rejected') journal.noteAll([describeDecision(decision)]);
    try {
      const approval = decision.apply ? { ...decision, branch: await write() } : decision;
      if (approval.branch) journal.note('applied', `The branch ${approval.branch} is written.`);
      journal.update({ approval, phase: 'finished' });
      return { accepted: true, approval };
    } catch (error) {
      const why = reasonOf(error).message;
      journal.note('failed', `${why} It waits for a decision again.`);
      return { accepted: false, why };
    }
  }
}
