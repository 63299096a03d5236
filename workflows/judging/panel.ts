import { isCancellation } from '@temporalio/workflow';
import { budgetStop } from '../../domain/budget.ts';
import type { Change } from '../../domain/candidate.ts';
import { mostUseful } from '../../domain/fusion/result.ts';
import type { Brief } from '../../domain/prompt.ts';
import type { Reason } from '../../domain/reasons.ts';
import { clip } from '../../domain/text.ts';
import { totalSpend } from '../../domain/usage.ts';
import type { Attempt, Order as DraftOrder, Ending } from '../candidate/attempt.ts';
import { runGates } from '../gates/index.ts';
import { reasonOf } from '../steps/failures.ts';
import { optional, type RunState } from '../steps/run.ts';

const MOST_REPAIR_ROUNDS = 2;

/** A change that passed the mechanical gate. */
export interface Draft {
  attempt: Attempt;
  change: Change;
  /** Every agent that had a hand in it. */
  authors: string[];
}

/** How drafts are recorded: in `fuse` each is a candidate, in `evolve` all belong to one. */
export interface DraftRecorder {
  begin(): Attempt;
  close(attempt: Attempt, ending: Ending): void;
}

type Order = Omit<DraftOrder, 'base'>;

/** Gets drafts for one task, and lets only those through that a machine finds nothing wrong with. */
export class Panel {
  readonly run: RunState;
  readonly base: string;
  readonly brief: Brief;
  readonly recorder: DraftRecorder;
  /** Why each draft that failed did. */
  readonly errors: Reason[] = [];
  /** The rung in use, from 1, and the repair rounds on it. */
  readonly progress = { rung: 0, repairRounds: 0 };

  constructor(run: RunState, base: string, brief: Brief, recorder: DraftRecorder) {
    this.run = run;
    this.base = base;
    this.brief = brief;
    this.recorder = recorder;
  }

  /** The survivors of the first round that has any, climbing the rungs as each is exhausted. */
  async survivors(): Promise<Draft[]> {
    const { run, progress } = this;
    let feedback: string | undefined;
    for (const [index, { panel, maxOutputTokens }] of run.config.fusion.rungs.entries()) {
      if (index > 0) run.journal.note('fallback', `Climbing to rung ${index + 1}: ${panel.join(', ')}.`);
      for (let round = 0; round <= MOST_REPAIR_ROUNDS; round++) {
        const agents = panel.filter((agent) => !run.retired.has(agent));
        if (agents.length === 0) break;
        if (this.outOfBudget()) return [];
        Object.assign(progress, { rung: index + 1, repairRounds: round });
        if (round > 0) run.journal.note('retry', `No draft passed. Repair round ${round} of ${MOST_REPAIR_ROUNDS}.`);
        const brief = { ...this.brief, feedback };
        const drafts = await this.#round(agents, { brief, maxOutputTokens });
        if (!drafts) return [];
        const survivors = this.#distinct(drafts.filter((draft) => 'change' in draft));
        if (survivors.length > 0) return survivors;
        // An earlier round's error may be mended by now.
        feedback = mostUseful(drafts.filter((draft) => 'code' in draft))?.message ?? feedback;
      }
      run.journal.note('exhausted', `Rung ${index + 1} gave no draft that passes.`);
    }
    return [];
  }

  /** One draft, through the gate. A step that keeps failing costs that draft, not the round. */
  async draft(order: Order): Promise<Draft | Reason> {
    const attempt = this.recorder.begin();
    const result = await this.#gated(attempt, order).catch((error): Ending => {
      const reason = reasonOf(error);
      if (isCancellation(error) || reason.code !== 'internal') throw error;
      return { verdict: 'dropped', reason: { ...reason, message: `${order.agents.join(', ')}: ${reason.message}` } };
    });
    if ('change' in result) return result;
    this.errors.push(result.reason);
    this.recorder.close(attempt, result);
    return result.reason;
  }

  /** True, and noted, if the budget allows no further draft. */
  outOfBudget(): boolean {
    const { config, journal, steering } = this.run;
    const stop = budgetStop(config.budget, {
      begun: 0,
      sinceKept: 0,
      standing: [],
      elapsedMs: steering.elapsedMs,
      spend: totalSpend(journal.status.spend),
    });
    if (!stop) return false;
    journal.note('exhausted', stop.message);
    this.errors.push({ code: 'refused', message: stop.message });
    return true;
  }

  /** Why there is no survivor, with every error. */
  get failure(): Reason {
    const list = [...new Set(this.errors.map(({ code, message }) => `- ${clip(message, 4500)} [${code}]`))];
    const main = mostUseful(this.errors) ?? this.errors.at(-1);
    return { code: main?.code ?? 'agent-unavailable', message: ['No draft passed the gate.', ...list].join('\n') };
  }

  /** One draft of each agent. If pawl itself failed on all of them, no repair or further rung would help. */
  async #round(agents: string[], order: Omit<Order, 'agents'>): Promise<(Draft | Reason)[] | undefined> {
    for (;;) {
      const drafts = await Promise.all(agents.map((agent) => this.draft({ ...order, agents: [agent] })));
      if (!drafts.every((draft) => 'code' in draft && draft.code === 'internal')) return drafts;
      if (this.run.onFailure === 'throw') return undefined;
      await this.run.steering.hold(drafts[0] as Reason);
    }
  }

  async #gated(attempt: Attempt, order: Order): Promise<Draft | Ending> {
    const run = optional(this.run);
    const answer = await attempt.draft(run, { ...order, base: this.base });
    if (answer.status === 'exhausted') {
      const message = `${order.agents.join(', ')}: nothing left to try.`;
      return { verdict: 'dropped', reason: { code: 'empty', message } };
    }
    if (answer.status === 'failed') return { verdict: 'dropped', reason: answer.reason };
    const { agent, change } = answer;
    const result = await runGates(run, 'draft', attempt, { kind: 'panel' }, change);
    if (result.status !== 'failed') return { attempt, change, authors: [agent] };
    return { verdict: 'discarded', reason: { ...result.reason, message: `${agent}: ${result.reason.message}` } };
  }

  /** Between two equal drafts a judge's pick would flip for no reason. */
  #distinct(drafts: Draft[]): Draft[] {
    return drafts.filter((draft) => {
      const first = drafts.find(({ change }) => change.fingerprint === draft.change.fingerprint) ?? draft;
      if (first === draft) return true;
      const message = `It is the same change as that of ${first.authors[0]}.`;
      first.authors.push(...draft.authors);
      this.recorder.close(draft.attempt, { verdict: 'discarded', reason: { code: 'repeated', message } });
      return false;
    });
  }
}
