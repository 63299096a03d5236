import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { activityInfo, cancellationSignal } from '@temporalio/activity';
import type { z } from 'zod';
import type { Usage } from '../../domain/usage.ts';
import { privateFolder } from '../agents/cli.ts';
import { callAgent } from '../agents/index.ts';
import type { AgentCall, Failure } from '../agents/types.ts';
import type { Run } from '../run.ts';
import { once } from '../store/store.ts';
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
  run: Run,
  about: Span | undefined,
  stack: AsyncDisposableStack,
): Promise<AgentCall['checkout']> {
  if (!about) {
    const { path } = stack.use(await privateFolder(run));
    return { root: path, dir: path, readable: [] };
  }
  const checkout = stack.use(await run.checkout(about.commit, cancellationSignal()));
  // The change must not configure whoever judges it. These files are still in the patch that is shown.
  const steering = (await writtenPaths(run, about)).filter((path) => INSTRUCTIONS.test(path));
  for (const path of steering) await rm(join(checkout.dir, path), { force: true, recursive: true });
  return checkout;
}

/** Puts a question to an agent that may not write. A retry of the activity does not pay for the answer again. */
export function consult<Reply>(
  run: Run,
  agent: string,
  { about, salvage, ...question }: Question<Reply>,
): Promise<Consulted<Reply>> {
  const { workflowExecution, activityId } = activityInfo();
  const key = run.key('judging', `${question.role}-${workflowExecution?.runId.slice(-8)}-${activityId}`);
  return once(run.store, `${key}.json`, async (): Promise<Consulted<Reply>> => {
    await using stack = new AsyncDisposableStack();
    const checkout = await placeFor(run, about, stack);
    const { transcript, ...result } = await callAgent(agent, {
      ...question,
      run,
      checkout,
      signal: cancellationSignal(),
    });
    await run.store.put(`${key}.txt`, `${question.prompt}\n${'='.repeat(80)}\n${transcript}`);
    if (result.status === 'failed') {
      const reply = salvage?.(transcript);
      return reply ? { status: 'answered', reply, usage: result.usage } : result;
    }
    if (result.status === 'exhausted') throw new Error(`${agent} can only build`);
    return { status: 'answered', reply: result.reply as Reply, usage: result.usage };
  });
}
