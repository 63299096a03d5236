import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { AgentOf } from '../config/agents.ts';
import { PawlError } from '../domain/reasons.ts';
import type { Usage } from '../domain/usage.ts';
import type { Step } from '../platform/confinement/types.ts';
import { type AgentCall, type AgentResult, canWrite, type Failure } from '../platform/plugins/agent.ts';
import { findTool } from '../platform/tools.ts';
import { providerTrouble } from './failures.ts';

export const INSTALL = { codex: 'npm install -g @openai/codex', claude: 'npm install -g @anthropic-ai/claude-code' };

/** A gateway may pass off its refusal as the model's message. A longer message only talks about such things. */
const LONGEST_REFUSAL = 200;

/** Runs a maker's own program, confined, with the prompt on stdin. */
export async function runCli(
  agent: AgentOf<'codex' | 'claude'>,
  call: AgentCall,
  { args, scratch, ...grants }: { args: string[]; scratch: string } & Pick<Step, 'env' | 'secrets' | 'endpoints'>,
) {
  const program = findTool(agent.bin ?? agent.kind);
  if (!program) {
    const advice = `install it with: ${INSTALL[agent.kind]}`;
    throw new PawlError('agent-unavailable', `${agent.bin ?? agent.kind} is not installed; ${advice}`);
  }
  // These programs take instructions and skills from the folder they start in. Who judges a checkout starts outside it.
  const outside = join(scratch, 'empty');
  await mkdir(outside, { recursive: true });
  return call.run.confinement.run({
    kind: 'agent',
    command: [program, ...args],
    checkout: canWrite(call) ? call.checkout : { ...call.checkout, dir: outside },
    readOnly: !canWrite(call),
    writable: [scratch],
    stdin: canWrite(call) ? call.prompt : `Any files for this task are in ${call.checkout.dir}.\n\n${call.prompt}`,
    parsed: true,
    timeoutMs: agent.timeout,
    signal: call.signal,
    ...grants,
  });
}

export const answered = (text: string, transcript: string, usage: Usage, doubt?: Failure): AgentResult => ({
  status: 'answered',
  text,
  ifEmpty: (text.length <= LONGEST_REFUSAL ? providerTrouble(text) : undefined) ?? doubt,
  transcript,
  usage,
});
