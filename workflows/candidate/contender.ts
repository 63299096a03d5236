import type { Brief } from '../../domain/prompt.ts';
import type { Reason } from '../../domain/reasons.ts';
import { firstLine, shortCommit } from '../../domain/text.ts';
import { withWhatWasCompared } from '../gates/behaviour.ts';
import type { Aim, Gate, GateResult } from '../gates/gate.ts';
import { endingOf, runGates } from '../gates/index.ts';
import { checkNovelty } from '../gates/novelty.ts';
import { lightWork } from '../steps/activities.ts';
import type { RunState } from '../steps/run.ts';
import { Attempt, type Ending } from './attempt.ts';
import { askBuilder, type Built } from './builder.ts';

const MOST_REPAIRS = 2;

/** A build or a check runs beside the holdout's files, and its output may quote them. */
const feedbackOn = ({ code, message }: Reason, { config }: RunState) =>
  code === 'check-failed' && config.fitness.command?.holdout?.hide.length
    ? `${firstLine(message)}\nIts output is withheld, since it may show the holdout. Run it yourself.`
    : message;

/** `drafted` means here that the change has also passed the draft gates. */
export type Gated = Exclude<Built, { status: 'exhausted' }>;

const ended = (result: GateResult): Gated => ({ status: 'ended', ending: endingOf(result) });

/** A candidate that must beat the best commit. It is drafted, repaired and rebased as its way through the gates requires. */
export class Contender {
  readonly attempt: Attempt;
  #run: RunState;
  #aim: Aim;
  #brief: Brief;

  constructor(run: RunState, number: number, brief: Brief, tried: Record<string, number> = {}) {
    this.attempt = new Attempt(run.journal, number);
    this.#run = run;
    this.#aim = { kind: 'gain', tried };
    this.#brief = brief;
  }

  /** A builder's draft on `base`, through the draft gates. */
  async draft(base: string): Promise<Built> {
    const built = await askBuilder(this.#run, this.attempt, base, this.#brief);
    return built.status === 'drafted' ? this.passDraftGates() : built;
  }

  async passDraftGates(): Promise<Gated> {
    for (;;) {
      const result = await this.#runGates('draft');
      if (result.status !== 'failed') return { status: 'drafted' };
      if (!(result.isRepairable && (await this.#repair(result.reason)))) return ended(result);
    }
  }

  /** Puts it on top of the best commit, and takes it through the verdict gates. A repair begins at the first gate again. */
  async decide(best: string): Promise<Ending> {
    let gated = await this.#moveOnto(best);
    while (gated.status === 'drafted') {
      const result = await this.#runGates('verdict');
      if (result.status !== 'failed')
        return withWhatWasCompared(endingOf(result), this.#run.config, this.attempt.entry.behaviour);
      const isRepaired = result.isRepairable && (await this.#repair(result.reason));
      gated = isRepaired ? await this.passDraftGates() : ended(result);
    }
    return gated.ending;
  }

  #runGates(stage: Gate['stage']) {
    return runGates(this.#run, stage, this.attempt, this.#aim);
  }

  /** Other candidates were decided while this one was drafted. It is rebased or, if it collides, drafted again. */
  async #moveOnto(best: string): Promise<Gated> {
    const run = this.#run;
    const { number, change } = this.attempt;
    const novelty = checkNovelty(change, this.#aim);
    if (novelty.status === 'failed') return ended(novelty);
    if (change.base === best) return { status: 'drafted' };

    const work = lightWork(run, `#${number}: rebase`);
    const rebased = await work.rebaseChange({ run: run.id, candidate: number, change, onto: best });
    if (rebased.change) {
      this.attempt.take(rebased.change);
      run.journal.note('rebased', `Rebased onto the new best commit, ${shortCommit(best)}.`, number);
      return this.passDraftGates();
    }
    run.journal.note('retry', 'It collides with the new best commit, so it is drafted again on that.', number);
    const built = await this.draft(best);
    return built.status === 'exhausted' ? ended({ status: 'failed', reason: rebased.reason }) : built;
  }

  /** Hands a failure back to the agent that made the change. True if it came back with a different one. */
  async #repair(failure: Reason): Promise<boolean> {
    const [run, attempt] = [this.#run, this.attempt];
    const { number, change } = attempt;
    const { agent } = attempt.entry;
    // A patch has no author to ask, and a recipe would do the same again.
    if (!agent || run.config.agents[agent]?.kind === 'recipes') return false;
    const order = {
      agents: [agent],
      base: change.base,
      repairing: change,
      brief: { ...this.#brief, feedback: feedbackOn(failure, run) },
    };
    while (attempt.entry.repairRounds < MOST_REPAIRS) {
      const answer = await attempt.draft(run, order);
      if (answer.status === 'failed') run.journal.note('notice', `The repair failed. ${answer.reason.message}`, number);
      if (answer.status !== 'drafted') return false;
      if (answer.change.fingerprint !== change.fingerprint) return true;
    }
    run.journal.note('exhausted', `${MOST_REPAIRS} repair rounds did not mend it.`, number);
    return false;
  }
}
