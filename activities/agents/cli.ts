import { mkdtempDisposable, realpath } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { AgentOf } from '../../config/agents.ts';
import { PawlError } from '../../domain/reasons.ts';
import type { Step } from '../confinement/types.ts';
import { findTool } from '../tools.ts';
import { type AgentCall, edits } from './types.ts';

const PACKAGES = { codex: '@openai/codex', claude: '@anthropic-ai/claude-code' };

/** A home for one call, so that no setting, hook, skill or history of the user's or of another call has a say. */
export const privateHome = async () => mkdtempDisposable(join(await realpath(tmpdir()), 'pawl-agent-'));

/** Runs a maker's own program, confined, with the prompt on stdin. */
export async function runCli(
  agent: AgentOf<'codex' | 'claude'>,
  call: AgentCall,
  { args, ...grants }: { args: string[] } & Pick<Step, 'env' | 'secrets' | 'writable'>,
) {
  const found = findTool(agent.bin ?? agent.kind);
  if (!found) {
    const advice = `install it with: npm install -g ${PACKAGES[agent.kind]}`;
    throw new PawlError('agent-unavailable', `${agent.bin ?? agent.kind} is not installed; ${advice}`);
  }
  const program = await realpath(found);
  return call.run.confinement.run({
    kind: 'agent',
    command: [program, ...args],
    checkout: call.checkout,
    readOnly: !edits(call),
    // From npm, the program is a launcher whose binary is another package.
    readable: [/^.*?\/node_modules(?=\/)/.exec(program)?.[0] ?? program],
    endpoints: agent.baseUrl ? [agent.baseUrl] : [],
    stdin: call.prompt,
    timeoutMs: agent.timeout,
    signal: call.signal,
    ...grants,
  });
}
