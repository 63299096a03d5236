import type { Candidate, Change, Verdict } from '../../domain/candidate.ts';
import type { Checked } from '../../domain/checks/flakes.ts';
import type { Brief } from '../../domain/prompt.ts';
import type { Reason } from '../../domain/reasons.ts';
import { addUsage, NO_SPEND } from '../../domain/usage.ts';
import { agentWork } from './activities.ts';
import { now } from './journal.ts';
import { askRole } from './roles.ts';
import type { RunState } from './run.ts';

export interface Ending {
  verdict: Verdict;
  reason: Reason;
}

interface Order {
  agents: string[];
  role?: 'builder' | 'writer';
  base: string;
  brief: Brief;
  repairing?: Change;
  maxOutputTokens?: number;
}

/** One candidate on its way to a verdict. */
export class Attempt {
  readonly run: RunState;
  readonly number: number;
  /** Its entry in the record so far. Steps add what they find. */
  readonly entry: Pick<
    Candidate,
    'agent' | 'authors' | 'change' | 'comparison' | 'behaviour' | 'review' | 'escalation'
  > &
    Pick<Candidate, 'repairRounds' | 'spend' | 'transcripts'> &
    Record<string, unknown> = { repairRounds: 0, spend: NO_SPEND, transcripts: [] };
  #calls = 0;

  constructor(run: RunState, number: number) {
    this.run = run;
    this.number = number;
  }

  /** The latest draft. Only for steps that come after one. */
  get change() {
    return this.entry.change as Change;
  }

  /** Has the first of these agents that answers draft the change. Several calls may be under way at once. */
  async draft({ agents, ...order }: Order) {
    const { run, number, entry } = this;
    const call = async (agent: string) => {
      const work = agentWork(`#${number}: ${agent} ${order.repairing ? 'repairs' : 'drafts'}`);
      const result = await work.draftChange({ ...order, run: run.id, candidate: number, call: ++this.#calls, agent });
      entry.spend = addUsage(entry.spend, result.usage);
      entry.transcripts.push(result.transcript);
      return result;
    };
    const answer = await askRole(run, agents, call, number);
    if (answer.status === 'drafted') Object.assign(entry, { agent: answer.agent, change: answer.change });
    if (answer.status === 'failed') entry.agent ??= answer.agent;
    return answer;
  }

  /** Setup, the build and the checks. A failure is noted and returned. */
  async check(change = this.change): Promise<Reason | undefined> {
    const failure = await checkCommit(this.run, change.commit, `#${this.number}`, this.number);
    if (failure) this.run.journal.note('gate-failed', failure.message, this.number);
    return failure;
  }

  conclude(ending: Ending): Candidate {
    const candidate = { number: this.number, ...ending, ...this.entry, at: now() };
    this.run.journal.conclude(candidate);
    return candidate;
  }
}

export async function checkCommit(
  run: RunState,
  commit: string,
  label: string,
  candidate?: number,
): Promise<Reason | undefined> {
  const { setup, build, checks } = run.config;
  if (!setup && !build && checks.length === 0) return undefined;
  await run.steering.unpaused();
  const work = agentWork(`${label}: build and check`);
  // The history of a run that an older pawl began holds the failure alone, or null.
  const result = (await work.checkCommit({ run: run.id, commit })) as Checked | Reason | null;
  if (!result || 'code' in result) return result ?? undefined;
  for (const { code, message } of result.notices) run.journal.note(code, message, candidate);
  return result.failure;
}
