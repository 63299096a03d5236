import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { z } from 'zod';
import type { Usage } from '../../domain/usage.ts';
import { privateFolder } from '../../platform/files.ts';
import { type AgentCall, type AgentResult, type Failure, transcriptOf } from '../../platform/plugins/agent.ts';
import { getJson, putJson } from '../../platform/store/store.ts';
import type { Step } from '../step.ts';
import { type Span, writtenPaths } from './material.ts';

/** Files from which agents' programs take orders. */
const INSTRUCTIONS =
  /(^|\/)((agents|claude|gemini|qwen)(\.\w+)?\.md$|opencode\.jsonc?$|\.(mcp\.json|cursorrules)$|\.(agents|codex|claude|gemini|opencode|cursor)(\/|$))/i;

export type Consulted<Reply> = { usage: Usage } & (
  | { status: 'answered'; reply: Reply }
  | ({ status: 'failed' } & Failure)
);

interface Question<Reply> extends Pick<AgentCall, 'role' | 'prompt' | 'env'> {
  reply: z.ZodType<Reply>;
  /** The change whose checkout the agent may read. Without one it is given an empty folder. */
  about?: Span;
  /** What can still be taken from the output of a call that failed, in whatever way. */
  salvage?(transcript: string): Reply | undefined;
}

async function placeFor(
  { run, signal }: Step,
  about: Span | undefined,
  stack: AsyncDisposableStack,
): Promise<AgentCall['checkout']> {
  if (!about) {
    const { path } = stack.use(await privateFolder(run.scratch));
    return { root: path, dir: path, readable: [] };
  }
  const checkout = stack.use(await run.checkout(about.commit, signal));
  // The change must not configure whoever judges it. These files are still in the patch that is shown.
  const steering = (await writtenPaths(run, about)).filter((path) => INSTRUCTIONS.test(path));
  for (const path of steering) await rm(join(checkout.dir, path), { force: true, recursive: true });
  return checkout;
}

function answerOf<Reply>({ transcript, ...result }: AgentResult, { salvage }: Question<Reply>): Consulted<Reply> {
  if (result.status === 'exhausted') throw new Error('This agent can only build.');
  if (result.status === 'answered') return { status: 'answered', reply: result.reply as Reply, usage: result.usage };
  const reply = salvage?.(transcript);
  return reply ? { status: 'answered', reply, usage: result.usage } : result;
}

/** Puts a question to an agent that may not write. A retry of the step does not pay for the answer again. */
export async function consult<Reply>(step: Step, agent: string, question: Question<Reply>): Promise<Consulted<Reply>> {
  const { run, signal } = step;
  const { about, role, prompt, env, reply } = question;
  const key = run.key('judging', `${role}-${step.id}`);
  const earlier = await getJson<Consulted<Reply>>(run.store, `${key}.json`);
  if (earlier) return earlier;
  await using stack = new AsyncDisposableStack();
  const checkout = await placeFor(step, about, stack);
  const result = await step.callAgent(agent, { run, role, prompt, env, reply, checkout, signal });
  const answer = answerOf(result, question);
  // First of all, so that nothing which fails later loses it.
  await putJson(run.store, `${key}.json`, answer);
  await run.store.put(`${key}.txt`, transcriptOf(prompt, result));
  return answer;
}
