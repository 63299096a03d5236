import { isCancellation, patched } from '@temporalio/workflow';
import { budgetStop, type Stop } from '../../domain/budget.ts';
import type { LedgerEntry } from '../../domain/candidate.ts';
import { type Lineage, MOST_FAULTS, waitAfterOutages } from '../../domain/lineage.ts';
import { count } from '../../domain/text.ts';
import { totalSpend } from '../../domain/usage.ts';
import type { Ending } from './attempt.ts';
import { reasonOf } from './failures.ts';
import { dispensable } from './holds.ts';
import type { RunState } from './run.ts';
import { Trial } from './trial.ts';

/** The candidates under way. They are drafted side by side, and come out in the order of their numbers. */
export class Lanes {
  #run: RunState;
  #lineage: Lineage;
  #iterations: number | undefined;
  #underWay: { trial: Trial; built: ReturnType<Trial['build']> }[] = [];

  constructor(run: RunState, lineage: Lineage, iterations: number | undefined) {
    this.#run = run;
    this.#lineage = lineage;
    this.#iterations = iterations;
  }

  /** Why no further candidate may begin, if there is a reason. */
  stop(): Stop | undefined {
    const { config, journal, steering, retired } = this.#run;
    const { begun, refunded, sinceKept, standing } = this.#lineage;
    if (!this.#builder()) {
      const failures = [...retired].flatMap(([agent, why]) => (why === 'exhausted' ? [] : `${agent}: ${why.message}`));
      return failures.length > 0
        ? { code: 'no-builder', message: `No builder is available. ${failures.join(' ')}` }
        : {
            code: 'no-ideas',
            message: 'The builder has nothing left to try. A coding agent in roles.builder can go further.',
          };
    }
    const asked = this.#iterations ? { iterations: this.#iterations, plateau: undefined } : {};
    const { elapsedMs } = steering;
    const spend = totalSpend(journal.status.spend);
    return budgetStop(
      { ...config.budget, ...asked },
      { begun: begun - refunded, sinceKept: sinceKept + this.#underWay.length, elapsedMs, spend, standing },
    );
  }

  /** Before further candidates are spent on a fault that lasts: a person must mend pawl's own, and time a provider's. */
  async outlastTrouble() {
    const { journal, steering, start } = this.#run;
    const lineage = this.#lineage;
    const { faults, outages, best, ledger } = lineage;
    const isIdle = this.#underWay.length === 0;
    // A run that faults would leave with nothing has not found that nothing is better.
    if (this.stop() ? isIdle && faults > 0 && best === start : faults >= MOST_FAULTS) {
      const message = `pawl itself failed on ${count(faults, 'candidate')} in a row. ${ledger.at(-1)?.reason}`;
      await steering.hold({ code: 'internal', message });
      Object.assign(lineage, { faults: 0, refunded: lineage.refunded + faults });
    }
    const wait = waitAfterOutages(lineage);
    if (!wait || !isIdle || this.stop()) return;
    journal.note(
      'retry',
      `The builder has been out of reach for ${outages} candidates. The next begins in ${wait / 1000} s.`,
    );
    await steering.rest(wait, 'Wait for the builder');
  }

  /** Begins as many candidates as the lanes and the budget allow. */
  fill() {
    const lineage = this.#lineage;
    while (this.#underWay.length < this.#width() && !this.stop()) {
      const trial = new Trial(this.#run, ++lineage.begun, lineage.tried);
      const brief = { hint: this.#run.steering.state.hint, ledger: [...lineage.ledger, ...this.#pending()] };
      const built = dispensable(() => trial.build(lineage.best, brief));
      // A failure surfaces when its turn comes.
      built.catch(() => {});
      this.#underWay.push({ trial, built });
    }
  }

  /** The verdict on the oldest candidate under way. A step that keeps failing costs that candidate, not the night. */
  async judgeNext(): Promise<{ trial: Trial; ending: Ending | 'exhausted' } | undefined> {
    const next = this.#underWay.shift();
    if (!next) return undefined;
    const { trial, built } = next;
    try {
      return { trial, ending: (await built) ?? (await dispensable(() => trial.judge(this.#lineage.best))) };
    } catch (error) {
      if (isCancellation(error)) throw error;
      // Every later winner would meet the same mistake.
      if (reasonOf(error).code === 'bad-config' && patched('bad-config-ends-the-loop')) throw error;
      return { trial, ending: { verdict: 'dropped', reason: { code: 'internal', message: reasonOf(error).message } } };
    }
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
    return this.#underWay.map(({ trial: { number, entry } }) => ({
      number,
      verdict: 'under way',
      summary: entry.change?.summary ?? 'another builder is taking the most promising step',
      reason: 'choose a different one',
    }));
  }
}
