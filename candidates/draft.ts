import { cancellationSignal } from '@temporalio/activity';
import { sitOut } from '../activities/outages.ts';
import { failed, failure } from '../agents/failures.ts';
import { callAgent, transcriptOf } from '../agents/index.ts';
import type { AgentResult } from '../agents/types.ts';
import type { Config } from '../config/schema.ts';
import type { Change } from '../domain/candidate.ts';
import { type Brief, builderPrompt } from '../domain/prompt.ts';
import type { Reason } from '../domain/reasons.ts';
import { tail } from '../domain/text.ts';
import type { Usage } from '../domain/usage.ts';
import { assertRoom } from '../platform/disk.ts';
import { complaint } from '../platform/git/failures.ts';
import type { Run, Services } from '../platform/runs/run.ts';
import { getJson, once, putJson } from '../platform/store/store.ts';
import { commitChange } from './change.ts';
import { readAudits } from './measure/knowledge.ts';

export interface DraftRequest {
  run: string;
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

function describeFitness({ fitness: { lighthouse, command } }: Config): string[] {
  const metrics = Object.entries(command?.metrics ?? {});
  return [
    ...(lighthouse ? [`Raise the ${lighthouse.device} Lighthouse scores of ${lighthouse.pages.join(', ')}`] : []),
    ...metrics.map(
      ([name, { goal }]) => `${goal === 'min' ? 'Lower' : 'Raise'} ${name}, which \`${command?.run}\` prints`,
    ),
  ];
}

/** What an agent said, and the tree that it left. */
type Answer = AgentResult & { prompt: string; tree?: string };

async function ask(run: Run, request: DraftRequest): Promise<Answer> {
  const { candidate, base, repairing, brief, role = 'builder', maxOutputTokens } = request;
  const { config } = run;
  const signal = cancellationSignal();
  const audits = await readAudits(run, base);
  const commands = [config.build, ...config.checks].filter((line) => line !== undefined);
  const setting = { ...config, measured: describeFitness(config), commands, audits, repairing: Boolean(repairing) };
  const prompt = run.confinement.maskCredentials(builderPrompt(brief, setting));

  await using checkout = await run.checkout(repairing?.commit ?? base, signal);
  // Recipes choose their own change, so they are no use for a task that is given.
  const facts = brief.task ? undefined : { audits, tried: (brief.ledger ?? []).map(({ summary }) => summary) };
  const env = { PAWL_CANDIDATE: String(candidate) };
  const result = await callAgent(request.agent, { run, role, prompt, checkout, env, facts, maxOutputTokens, signal });
  if (result.status !== 'answered') return { ...result, prompt };
  const capture = () =>
    checkout.capture().catch((error) => assertRoom(checkout.root).then(() => Promise.reject(error)));
  try {
    return { ...result, prompt, tree: await sitOut(capture) };
  } catch (error) {
    const why = failure('agent-error', `It left files that git cannot add: ${tail(complaint(error), 500)}`);
    return { ...failed(why, result.transcript, result.usage), prompt };
  }
}

/**
 * The agent's answer is noted first of all, so that nothing which fails later has it paid again. Its tree is only in
 * this machine's mirror by then, so an attempt on another machine cannot use it.
 */
async function askOnce(run: Run, request: DraftRequest, key: string): Promise<Answer> {
  const earlier = await getJson<Answer>(run.store, key);
  if (earlier && (!earlier.tree || (await run.mirror.git.ask(['cat-file', '-t', earlier.tree])))) return earlier;
  const answer = await ask(run, request);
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

export const createDraftActivities = ({ openRun }: Services) => ({
  async draftChange(request: DraftRequest): Promise<DraftResult> {
    const run = await openRun(request.run);
    const key = (ending: string) => run.key('candidates', request.candidate, `call-${request.call}.${ending}`);
    const result = await once(run.store, key('json'), async () => {
      const answer = await askOnce(run, request, key('answer.json'));
      await run.store.put(key('txt'), transcriptOf(answer.prompt, answer));
      return { ...(await outcomeOf(run, request, answer)), usage: answer.usage, transcript: key('txt') };
    });
    await run.store.remove(key('answer.json'));
    return result;
  },
});
