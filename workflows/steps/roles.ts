import { sleep } from '@temporalio/workflow';
import type { Reason } from '../../domain/reasons.ts';
import type { Usage } from '../../domain/usage.ts';
import type { RunState } from './run.ts';

/** The waits before the second and the third call. */
const RETRY_WAITS_MS = [2000, 8000];

type Failed = { status: 'failed'; reason: Reason; transient: boolean };
type Exhausted = { status: 'exhausted' };
type Reply = { usage: Usage } & (Failed | Exhausted | { status: 'answered' | 'drafted' });
type Call<Result> = (agent: string) => Promise<Result>;

export type RoleAnswer<Result> =
  | (Exclude<Result, Failed | Exhausted> & { agent: string })
  | { status: 'failed'; reason: Reason; agent?: string }
  | Exhausted;

async function callWithRetries(run: RunState, agent: string, call: Call<Reply>, candidate?: number): Promise<Reply> {
  for (let retries = 0; ; retries++) {
    await run.steering.unpaused();
    const reply = await call(agent);
    run.journal.spend(agent, reply.usage);
    const wait = RETRY_WAITS_MS[retries];
    if (reply.status !== 'failed' || !reply.transient) return reply;
    if (!wait) return { ...reply, reason: { ...reply.reason, code: 'outage' } };
    run.journal.note('retry', `${agent}: ${reply.reason.message} Calling again in ${wait / 1000} s.`, candidate);
    await sleep(wait, { summary: `Wait before calling ${agent} again` });
  }
}

/**
 * Calls a role's agents in order until one answers, and counts what they use. Passing failures get two retries.
 * An agent that is unavailable or has nothing left to try is retired for the rest of the run.
 */
export async function askRole<Result extends Reply>(
  run: RunState,
  agents: string[],
  call: Call<Result>,
  candidate?: number,
): Promise<RoleAnswer<Result>> {
  const failures: { agent: string; reason: Reason }[] = [];
  for (const [index, agent] of agents.entries()) {
    const retired = run.retired.get(agent);
    if (retired) {
      if (retired !== 'exhausted') failures.push({ agent, reason: retired });
      continue;
    }
    const reply = await callWithRetries(run, agent, call, candidate);
    if (reply.status === 'answered' || reply.status === 'drafted') return { ...reply, agent } as RoleAnswer<Result>;
    const reason = reply.status === 'failed' ? reply.reason : undefined;
    if (reason) failures.push({ agent, reason });
    // It did answer, if with nothing.
    if (reason?.code === 'empty') break;
    if (!reason || reason.code === 'agent-unavailable') run.retired.set(agent, reason ?? 'exhausted');
    const next = agents.slice(index + 1).find((other) => !run.retired.has(other));
    const why = reason?.message ?? 'It has nothing left to try.';
    if (next) run.journal.note('fallback', `${agent} is skipped for ${next}: ${why}`, candidate);
  }
  const last = failures.at(-1);
  if (!last) return { status: 'exhausted' };
  const message = failures.map(({ agent, reason }) => `${agent}: ${reason.message}`).join(' ');
  return { status: 'failed', agent: last.agent, reason: { code: last.reason.code, message } };
}
