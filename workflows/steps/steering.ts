import { condition, defineSignal, setHandler } from '@temporalio/workflow';
import { describeIssues, Hint } from '../../domain/inputs.ts';
import type { RunStatus } from '../../domain/record.ts';
import type { ApprovalGate } from './approval.ts';
import type { Journal } from './journal.ts';

export interface SteeringState {
  /** Time spent in pauses that are over. */
  pausedMs: number;
  hint?: string;
  pause?: { since: number; phase: RunStatus['phase'] };
}

/** What a person can tell a running workflow. A paused run finishes the steps under way and begins no other. */
export class Steering {
  readonly state: SteeringState;
  #journal: Journal;

  constructor(journal: Journal, gate: ApprovalGate, carried?: SteeringState) {
    this.#journal = journal;
    this.state = carried ?? { pausedMs: 0 };
    setHandler(defineSignal('pause'), () => this.#pause());
    setHandler(defineSignal('resume'), () => this.#resume());
    setHandler(defineSignal<[unknown]>('hint'), (payload) => {
      const hint = Hint.safeParse(payload);
      if (!hint.success) return gate.ignore('hint', `its input is not valid (${describeIssues(hint.error)})`);
      this.state.hint = hint.data.text;
      journal.note(
        'notice',
        hint.data.text ? `A hint for the next candidates: ${hint.data.text}` : 'The hint is withdrawn.',
      );
    });
  }

  /** How long the run has been going, without its pauses. */
  get elapsedMs() {
    const { pause, pausedMs } = this.state;
    return (pause?.since ?? Date.now()) - Date.parse(this.#journal.status.startedAt) - pausedMs;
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
    if (!pause) return;
    this.state.pausedMs += Date.now() - pause.since;
    this.state.pause = undefined;
    this.#journal.note('resumed', 'The run goes on.');
    if (this.#journal.status.phase === 'paused') this.#journal.update({ phase: pause.phase });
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
}
