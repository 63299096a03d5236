import { isCancellation, patched } from '@temporalio/workflow';
import { budgetStop, type Stop } from '../../domain/budget.ts';
import type { LedgerEntry } from '../../domain/candidate.ts';
import { type Lineage, MOST_FAULTS, waitAfterOutages } from '../../domain/lineage.ts';
import { count } from '../../domain/text.ts';
import { totalSpend } from '../../domain/usage.ts';
import { reasonOf } from '../steps/failures.ts';
import { optional, type RunState } from '../steps/run.ts';
import type { Attempt, Ending } from './attempt.ts';
import type { Built } from './builder.ts';
import { Contender } from './contender.ts';

/** What became of the oldest candidate under way. A builder with nothing left to try has made none. */
type Next = { status: 'decided'; attempt: Attempt; ending: Ending } | { status: 'exhausted' } | { status: 'idle' };

/** The candidates under way. They are drafted side by side, and come out in the order of their numbers. */
export class CandidatesUnderWay {
  #run: RunState;
  #lineage: Lineage;
  #iterations: number | undefined;
  #underWay: { contender: Contender; built: Promise<Built> }[] = [];

  constructor(run: RunState, lineage: Lineage, iterations: number | undefined) {
    this.#run = run;
    this.#lineage = lineage;
    this.#iterations = iterations;
  }

  /** Why no further candidate may begin, if there is a reason. */
  reasonToStop(): Stop | undefined {
    const { config, journal, steering } = this.#run;
    const { begun, refunded, sinceKept, standing } = this.#lineage;
    if (!this.#builder()) return this.#noBuilder();
    const asked = this.#iterations ? { iterations: this.#iterations, plateau: undefined } : {};
    const { elapsedMs } = steering;
    const spend = totalSpend(journal.status.spend);
    return budgetStop(
      { ...config.budget, ...asked },
      { begun: begun - refunded, sinceKept: sinceKept + this.#underWay.length, elapsedMs, spend, standing },
    );
  }

  /** Holds the run for a person once pawl itself keeps failing, before further candidates are spent on that. */
  async holdAfterFaults() {
    const lineage = this.#lineage;
    const { faults, best, ledger } = lineage;
    // A run that faults would leave with nothing has not found that nothing is better.
    const endsEmpty = this.#underWay.length === 0 && faults > 0 && best === this.#run.start;
    if (!(this.reasonToStop() ? endsEmpty : faults >= MOST_FAULTS)) return;
    const message = `pawl itself failed on ${count(faults, 'candidate')} in a row. ${ledger.at(-1)?.reason}`;
    await this.#run.steering.hold({ code: 'internal', message });
    Object.assign(lineage, { faults: 0, refunded: lineage.refunded + faults });
  }

  /** Gives a provider that keeps being out of reach time to come back. */
  async waitAfterOutages() {
    const { journal, steering } = this.#run;
    const wait = waitAfterOutages(this.#lineage);
    if (!wait || this.#underWay.length > 0 || this.reasonToStop()) return;
    const outage = `The builder has been out of reach for ${this.#lineage.outages} candidates.`;
    journal.note('retry', `${outage} The next begins in ${wait / 1000} s.`);
    await steering.rest(wait, 'Wait for the builder');
  }

  /** Begins as many drafts on the best commit as `parallel` and the budget allow. */
  beginDrafts() {
    const lineage = this.#lineage;
    while (this.#underWay.length < this.#width() && !this.reasonToStop()) {
      const brief = { hint: this.#run.steering.state.hint, ledger: [...lineage.ledger, ...this.#pending()] };
      const contender = new Contender(optional(this.#run), ++lineage.begun, brief, lineage.tried);
      const built = contender.draft(lineage.best);
      // A failure surfaces when its turn comes.
      built.catch(() => {});
      this.#underWay.push({ contender, built });
    }
  }

  /** Takes the oldest through the gates that are left. A step that keeps failing costs that candidate, not the night. */
  async decideNext(): Promise<Next> {
    const next = this.#underWay.shift();
    if (!next) return { status: 'idle' };
    const { attempt } = next.contender;
    try {
      const built = await next.built;
      if (built.status === 'exhausted') return built;
      const ending = built.status === 'ended' ? built.ending : await next.contender.decide(this.#lineage.best);
      return { status: 'decided', attempt, ending };
    } catch (error) {
      if (isCancellation(error)) throw error;
      const { code, message } = reasonOf(error);
      // Every later winner would meet the same mistake.
      if (code === 'bad-config' && patched('bad-config-ends-the-loop')) throw error;
      return { status: 'decided', attempt, ending: { verdict: 'dropped', reason: { code: 'internal', message } } };
    }
  }

  #noBuilder(): Stop {
    const failures = [...this.#run.retired].flatMap(([agent, why]) =>
      why === 'exhausted' ? [] : `${agent}: ${why.message}`,
    );
    if (failures.length > 0) return { code: 'no-builder', message: `No builder is available. ${failures.join(' ')}` };
    return {
      code: 'no-ideas',
      message: 'The builder has nothing left to try. A coding agent in roles.builder can go further.',
    };
  }

  #builder() {
    const { config, retired } = this.#run;
    const builders = config.fusion.asBuilder ? config.fusion.rungs.flatMap(({ panel }) => panel) : config.roles.builder;
    return builders.find((agent) => !retired.has(agent));
  }

  /** Recipes choose by what the last verdict left failing, so they take one step at a time. So does a loop in an outage. */
  #width() {
    if (waitAfterOutages(this.#lineage)) return 1;
    const { agents, parallel } = this.#run.config;
    return agents[this.#builder() ?? '']?.kind === 'recipes' ? 1 : parallel;
  }

  #pending(): LedgerEntry[] {
    return this.#underWay.map(({ contender: { attempt } }) => ({
      number: attempt.number,
      verdict: 'under way',
      summary: attempt.entry.change?.summary ?? 'another builder is taking the most promising step',
      reason: 'choose a different one',
    }));
  }
}
