import type { Candidate, Change, Verdict } from '../../domain/candidate.ts';
import type { Brief } from '../../domain/prompt.ts';
import type { Reason } from '../../domain/reasons.ts';
import { addUsage, NO_SPEND } from '../../domain/usage.ts';
import { agentWork } from '../steps/activities.ts';
import { type Journal, now } from '../steps/journal.ts';
import { askRole } from '../steps/roles.ts';
import type { RunState } from '../steps/run.ts';

export interface Ending {
  verdict: Verdict;
  reason: Reason;
}

export interface Order {
  agents: string[];
  role?: 'builder' | 'writer';
  base: string;
  brief: Brief;
  repairing?: Change;
  maxOutputTokens?: number;
}

/** What the gates find out about a candidate. */
export type Evidence = Pick<Candidate, 'comparison' | 'behaviour' | 'review'>;

/** Who made the change, where a panel did, and how. */
type Authorship = Pick<Candidate, 'agent' | 'authors' | 'mode'>;

/** One candidate on its way to a verdict. Nothing else writes its entry in the record. */
export class Attempt {
  readonly number: number;
  #journal: Journal;
  #entry: Omit<Candidate, 'number' | 'verdict' | 'reason' | 'at'> = {
    repairRounds: 0,
    spend: NO_SPEND,
    transcripts: [],
  };
  #calls = 0;

  constructor(journal: Journal, number: number) {
    this.#journal = journal;
    this.number = number;
  }

  get entry() {
    return { ...this.#entry };
  }

  /** The latest draft. Only for steps that come after one. */
  get change() {
    return this.#entry.change as Change;
  }

  /** Has the first of these agents that answers draft the change. Several calls may be under way at once. */
  async draft(run: RunState, { agents, ...order }: Order) {
    const { number } = this;
    const entry = this.#entry;
    if (order.repairing) entry.repairRounds++;
    const call = async (agent: string) => {
      const work = agentWork(run, `#${number}: ${agent} ${order.repairing ? 'repairs' : 'drafts'}`);
      const result = await work.draftChange({ ...order, run: run.id, candidate: number, call: ++this.#calls, agent });
      entry.spend = addUsage(entry.spend, result.usage);
      entry.transcripts.push(result.transcript);
      return result;
    };
    const answer = await askRole(run, agents, call, number);
    if (answer.status === 'drafted') this.take(answer.change, { agent: answer.agent });
    if (answer.status === 'failed') entry.agent ??= answer.agent;
    return answer;
  }

  /** Makes a change the candidate's: a draft, a patch, a rebased change or a panel's choice. */
  take(change: Change, authorship: Authorship = {}) {
    Object.assign(this.#entry, authorship, { change });
  }

  /** For drafts of which none was chosen. Whichever came last is not the candidate, and must not count as tried. */
  forgetDrafts() {
    Object.assign(this.#entry, { agent: undefined, change: undefined });
  }

  addEvidence(evidence: Evidence) {
    Object.assign(this.#entry, evidence);
  }

  /** Puts the verdict on record. `escalation` is the id under which it will wait for a decision of its own. */
  conclude(ending: Ending, escalation?: string): Candidate {
    const candidate = { number: this.number, ...ending, ...this.#entry, escalation, at: now() };
    this.#journal.conclude(candidate);
    return candidate;
  }
}
