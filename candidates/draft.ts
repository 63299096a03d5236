import type { Change } from '../domain/candidate.ts';
import { type Brief, builderPrompt } from '../domain/prompt.ts';
import type { Reason } from '../domain/reasons.ts';
import { tail } from '../domain/text.ts';
import type { Usage } from '../domain/usage.ts';
import { assertRoom } from '../platform/disk.ts';
import { complaint } from '../platform/git/failures.ts';
import { type AgentResult, failed, failure, transcriptOf } from '../platform/plugins/agent.ts';
import type { Run } from '../platform/runs/run.ts';
import { getJson, once, putJson } from '../platform/store/store.ts';
import { commitChange } from './change.ts';
import { learntOf } from './measure/sampling.ts';
import type { Step } from './step.ts';

export interface DraftRequest {
  candidate: number;
  /** Counts this candidate's agent calls. A call that has finished is never made again. */
  call: number;
  agent: string;
  role?: 'builder' | 'writer';
  base: string;
  /** An earlier draft on `base`, to go on from. */
  repairing?: Change;
  brief: Brief;
  maxOutputTokens?: number;
}

type Outcome =
  | { status: 'drafted'; change: Change }
  | { status: 'exhausted' }
  | { status: 'failed'; reason: Reason; transient: boolean };

export type DraftResult = Outcome & { usage: Usage; transcript: string };

/** What an agent said, and the tree that it left. */
type Answer = AgentResult & { prompt: string; tree?: string };

async function ask(step: Step, request: DraftRequest): Promise<Answer> {
  const { run, signal, targets } = step;
  const { candidate, base, repairing, brief, role = 'builder', maxOutputTokens } = request;
  const { config } = run;
  const { audits } = await learntOf(step, base);
  const measured = targets.flatMap((target) => target.goals(config));
  const commands = [config.build, ...config.checks].filter((line) => line !== undefined);
  const setting = { ...config, measured, commands, audits, repairing: Boolean(repairing) };
  const prompt = run.confinement.maskCredentials(builderPrompt(brief, setting));

  await using checkout = await run.checkout(repairing?.commit ?? base, signal);
  // Recipes choose their own change, so they are no use for a task that is given.
  const facts = brief.task ? undefined : { audits, tried: (brief.ledger ?? []).map(({ summary }) => summary) };
  const env = { PAWL_CANDIDATE: String(candidate) };
  const recipes = targets.find((target) => target.recipes)?.recipes;
  const call = { run, role, prompt, checkout, env, facts, recipes, maxOutputTokens, signal };
  const result = await step.callAgent(request.agent, call);
  if (result.status !== 'answered') return { ...result, prompt };
  const capture = () =>
    checkout.capture().catch((error) => assertRoom(checkout.root).then(() => Promise.reject(error)));
  try {
    return { ...result, prompt, tree: await step.retryDuringOutage(capture) };
  } catch (error) {
    const why = failure('agent-error', `It left files that git cannot add: ${tail(complaint(error), 500)}`);
    return { ...failed(why, result.transcript, result.usage), prompt };
  }
}

/**
 * The agent's answer is noted first of all, so that nothing which fails later has it paid again. Its tree is only in
 * this machine's mirror by then, so an attempt on another machine cannot use it.
 */
async function askOnce(step: Step, request: DraftRequest, key: string): Promise<Answer> {
  const { run } = step;
  const earlier = await getJson<Answer>(run.store, key);
  if (earlier && (!earlier.tree || (await run.mirror.git.ask(['cat-file', '-t', earlier.tree])))) return earlier;
  const answer = await ask(step, request);
  await putJson(run.store, key, answer);
  return answer;
}

async function outcomeOf(run: Run, { candidate, base, repairing }: DraftRequest, answer: Answer): Promise<Outcome> {
  if (answer.status === 'exhausted') return { status: answer.status };
  if (answer.status === 'failed') return { status: answer.status, reason: answer.reason, transient: answer.transient };
  const summary = repairing?.summary ?? answer.text;
  const change = await commitChange(run, { candidate, base, tree: answer.tree as string, summary });
  if (change) return { status: 'drafted', change };
  return { status: 'failed', ...(answer.ifEmpty ?? failure('empty', 'It changed nothing.')) };
}

export async function draftChange(step: Step, request: DraftRequest): Promise<DraftResult> {
  const { run } = step;
  const key = (ending: string) => run.key('candidates', request.candidate, `call-${request.call}.${ending}`);
  const result = await once(run.store, key('json'), async () => {
    const answer = await askOnce(step, request, key('answer.json'));
    await run.store.put(key('txt'), transcriptOf(answer.prompt, answer));
    return { ...(await outcomeOf(run, request, answer)), usage: answer.usage, transcript: key('txt') };
  });
  await run.store.remove(key('answer.json'));
  return result;
}
