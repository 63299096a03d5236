import { CancellationScope, condition, sleep, upsertMemo } from '@temporalio/workflow';
import { describeIssues, Hint } from '../../domain/inputs.ts';
import { HELD_MEMO } from '../../domain/queues.ts';
import { PawlError, type Reason } from '../../domain/reasons.ts';
import type { RunStatus } from '../../domain/record.ts';
import { clip } from '../../domain/text.ts';
import type { ApprovalGate } from './approval.ts';
import type { Journal } from './journal.ts';

const LONGEST_HOLD = '7 days';
const LONGEST_TICK_MS = 300_000;
/** A timer that is less late than this has only met a busy worker. */
const LEAST_DOWNTIME_MS = 30_000;

export interface SteeringState {
  /** Time spent in pauses that are over, and without a worker. */
  pausedMs: number;
  hint?: string;
  pause?: { since: number; phase: RunStatus['phase'] };
}

/** What a person can tell a running workflow. A paused run finishes the steps under way and begins no other. */
export class Steering {
  readonly state: SteeringState;
  readonly signals = {
    pause: () => this.#pause(),
    resume: () => this.#resume(),
    hint: (payload: unknown) => this.#hint(payload),
  };
  #journal: Journal;
  #gate: ApprovalGate;
  #workflow = CancellationScope.current();
  #held = false;
  #resumes = 0;

  constructor(journal: Journal, gate: ApprovalGate, carried?: SteeringState) {
    this.#journal = journal;
    this.#gate = gate;
    this.state = carried ?? { pausedMs: 0 };
  }

  /** How long the run has been going, without its pauses. */
  get elapsedMs() {
    const { pause, pausedMs } = this.state;
    return (pause?.since ?? Date.now()) - Date.parse(this.#journal.status.startedAt) - pausedMs;
  }

  /** Sets the elapsed time to zero. A run may have waited long for its first worker. */
  startClock() {
    this.state.pausedMs += this.elapsedMs;
  }

  /** Await this before each step that costs money or time. */
  async unpaused() {
    this.#journal.assertSound();
    await condition(() => !this.state.pause);
  }

  /** Moves on to a phase, once the run may go on. */
  async enter(phase: RunStatus['phase']) {
    await this.unpaused();
    this.#journal.update({ phase });
  }

  /** Waits that long, or for `resume`; and then for as long as the run is paused. */
  async rest(ms: number, summary: string) {
    const resumes = this.#resumes;
    await condition(() => this.#resumes > resumes, ms, { summary });
    await this.unpaused();
  }

  /**
   * Keeps a crash or a machine's sleep from spending the budget of time. A workflow hears of neither, but its timers
   * then come late. It never rejects.
   */
  async discountDowntime(budgetMs: number) {
    const tick = Math.min(LONGEST_TICK_MS, Math.max(1000, Math.round(budgetMs / 10)));
    try {
      for (; this.#journal.status.outcome === 'running'; await condition(() => !this.state.pause)) {
        const before = this.elapsedMs;
        await sleep(tick, { summary: 'Keep time' });
        const lost = this.elapsedMs - before - tick;
        if (lost < Math.min(tick, LEAST_DOWNTIME_MS) || this.#journal.status.outcome !== 'running') continue;
        this.state.pausedMs += lost;
        const seconds = Math.round(lost / 1000);
        this.#journal.note('notice', `The run stood still for ${seconds} s, which its budget does not count.`);
      }
    } catch {
      // The run is cancelled.
    }
  }

  /** Pauses the run for a fault that is not the candidate's or the user's, so that `resume` can go on from here. */
  async hold(failure: Reason) {
    if (!this.#held) {
      this.#held = true;
      // The fault may be the store's, and then this is all that a client can see.
      upsertMemo({ [HELD_MEMO]: clip(failure.message, 1000) });
      this.#journal.note('held', failure.message);
      this.#journal.update({ failure });
      this.#pause();
    }
    // The journal's steps cannot be cancelled, but its hold must not keep a cancelled run open.
    await condition(() => !this.#held || this.#workflow.consideredCancelled, LONGEST_HOLD);
    if (this.#held) throw new PawlError(failure.code, failure.message);
  }

  #pause() {
    const { phase, outcome } = this.#journal.status;
    if (this.state.pause || outcome !== 'running') return;
    this.state.pause = { since: Date.now(), phase };
    this.#journal.note('paused', 'The run is paused.');
    this.#journal.update({ phase: 'paused' });
  }

  #resume() {
    const { pause } = this.state;
    this.#resumes++;
    if (this.#held) {
      this.#held = false;
      upsertMemo({ [HELD_MEMO]: null });
      if (this.#journal.status.outcome !== 'failed') this.#journal.update({ failure: undefined });
    }
    if (!pause) return;
    this.state.pausedMs += Date.now() - pause.since;
    this.state.pause = undefined;
    this.#journal.note('resumed', 'The run goes on.');
    if (this.#journal.status.phase === 'paused') this.#journal.update({ phase: pause.phase });
  }

  #hint(payload: unknown) {
    const hint = Hint.safeParse(payload);
    if (!hint.success) return this.#gate.ignore('hint', `its input is not valid (${describeIssues(hint.error)})`);
    if (this.#journal.status.outcome !== 'running') return this.#gate.ignore('hint', 'the run has its result');
    const { text } = hint.data;
    this.state.hint = text;
    this.#journal.note('notice', text ? `A hint for the next candidates: ${text}` : 'The hint is withdrawn.');
  }
}
