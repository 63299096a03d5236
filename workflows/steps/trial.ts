import type { BehaviourResult } from '../../domain/behaviour.ts';
import type { Brief } from '../../domain/prompt.ts';
import type { Reason } from '../../domain/reasons.ts';
import { count, shortCommit } from '../../domain/text.ts';
import { draftByPanel } from '../judging/builder.ts';
import { withReview } from '../judging/quorum.ts';
import { lightWork, measureWork } from './activities.ts';
import { Attempt, type Ending } from './attempt.ts';
import type { RunState } from './run.ts';

const MOST_REPAIRS = 2;

const discarded = (reason: Reason): Ending => ({ verdict: 'discarded', reason });

function describeFindings({ findings }: BehaviourResult, severity: 'broken' | 'unverified'): string {
  const lines = findings
    .filter((finding) => finding.severity === severity)
    .map(({ page, message }) => `${page}: ${message}`);
  return [...lines.slice(0, 8), ...(lines.length > 8 ? [`And ${count(lines.length - 8, 'more finding')}.`] : [])].join(
    '\n',
  );
}

/** A candidate that numbers decide on: the way from a draft to a verdict, with the cheap gates first. */
export class Trial extends Attempt {
  /** The number of the candidate that first made each change, by fingerprint. */
  #tried: Readonly<Record<string, number>>;
  #brief: Brief = {};

  constructor(run: RunState, number: number, tried: Record<string, number> = {}) {
    super(run, number);
    this.#tried = tried;
  }

  /** A builder's draft, through the gates. Undefined if it is ready to be measured. */
  async build(base: string, brief: Brief): Promise<Ending | 'exhausted' | undefined> {
    this.#brief = brief;
    if (this.run.config.fusion.asBuilder) return (await draftByPanel(this, base, brief)) ?? this.passGates();
    const answer = await this.draft({ agents: this.run.config.roles.builder, base, brief });
    if (answer.status === 'exhausted') return 'exhausted';
    return answer.status === 'failed' ? { verdict: 'dropped', reason: answer.reason } : this.passGates();
  }

  /** The scope guard, then the build and the checks, with repairs. */
  async passGates(): Promise<Ending | undefined> {
    for (;;) {
      const { violation } = this.change;
      if (violation) {
        this.run.journal.note('gate-failed', `Out of scope: ${violation}`, this.number);
        return discarded({ code: 'scope', message: violation });
      }
      const repeated = this.#repeated();
      if (repeated) return repeated;
      const failure = await this.check();
      if (!failure) return undefined;
      if (!(await this.#repair(failure))) return discarded(failure);
    }
  }

  /** Measures it against the best commit, and lets the rule and the behaviour gate decide. */
  async judge(best: string): Promise<Ending> {
    let ending = this.#repeated() ?? (this.change.base === best ? undefined : await this.#moveOnto(best));
    while (!ending) {
      const verdict = await this.#measure(best);
      const repaired = verdict.reason.code === 'behaviour' && (await this.#repair(verdict.reason));
      ending = repaired ? await this.passGates() : verdict;
    }
    return withReview(this, ending);
  }

  #repeated(): Ending | undefined {
    const first = this.#tried[this.change.fingerprint];
    return first ? discarded({ code: 'repeated', message: `It is the same change as #${first}.` }) : undefined;
  }

  async #measure(best: string): Promise<Ending> {
    const { run, number, entry } = this;
    const sides = { run: run.id, candidate: number, before: best, after: this.change.commit };
    await run.steering.unpaused();
    const { notices = [], ...comparison } = await measureWork(`#${number}: measure`).compare(sides);
    run.journal.noteAll(notices.map((notice) => ({ ...notice, candidate: number })));
    entry.comparison = comparison;
    const { keep, reason } = entry.comparison;
    if (!keep) return discarded(reason);
    if (!run.config.fitness.lighthouse || !run.config.behaviour.enabled) return { verdict: 'kept', reason };

    await run.steering.unpaused();
    entry.behaviour = await measureWork(`#${number}: compare behaviour`).checkBehaviour(sides);
    const { verdict } = entry.behaviour;
    if (verdict === 'passed') return { verdict: 'kept', reason };
    const message = describeFindings(entry.behaviour, verdict);
    if (verdict === 'unverified') return { verdict: 'escalated', reason: { code: 'unverified', message } };
    run.journal.note('gate-failed', message, number);
    return discarded({ code: 'behaviour', message });
  }

  /** The best commit moved on while this was drafted. It is rebased or, if the two collide, drafted again. */
  async #moveOnto(best: string): Promise<Ending | undefined> {
    const { run, number, change } = this;
    const work = lightWork(`#${number}: rebase`);
    const rebased = await work.rebaseChange({ run: run.id, candidate: number, change, onto: best });
    if (rebased.change) {
      this.entry.change = rebased.change;
      run.journal.note('rebased', `Rebased onto the new best commit, ${shortCommit(best)}.`, number);
      return this.passGates();
    }
    run.journal.note('retry', 'It collides with the new best commit, so it is drafted again on that.', number);
    const ending = await this.build(best, this.#brief);
    return ending === 'exhausted' ? discarded(rebased.reason) : ending;
  }

  /** Hands a failure back to the agent that made the change. True if it came back with a different one. */
  async #repair(failure: Reason): Promise<boolean> {
    const { run, entry, change } = this;
    // A patch has no author to ask, and a recipe would do the same again.
    if (!entry.agent || run.config.agents[entry.agent]?.kind === 'recipes') return false;
    while (entry.repairRounds < MOST_REPAIRS) {
      entry.repairRounds++;
      const brief = { ...this.#brief, feedback: failure.message };
      const answer = await this.draft({ agents: [entry.agent], base: change.base, repairing: change, brief });
      if (answer.status !== 'drafted') {
        if (answer.status === 'failed')
          run.journal.note('notice', `The repair failed. ${answer.reason.message}`, this.number);
        return false;
      }
      if (answer.change.fingerprint !== change.fingerprint) return true;
    }
    run.journal.note('exhausted', `${MOST_REPAIRS} repair rounds did not mend it.`, this.number);
    return false;
  }
}
