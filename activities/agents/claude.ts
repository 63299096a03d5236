import { z } from 'zod';
import type { AgentOf } from '../../config/agents.ts';
import { PawlError } from '../../domain/reasons.ts';
import { answered, privateFolder, runCli } from './cli.ts';
import { failed, processFailure } from './failures.ts';
import { keyOf, usageOf, withoutVersion } from './hosted.ts';
import { linesOf } from './reply.ts';
import { type AgentCall, type AgentResult, edits } from './types.ts';

const count = z.number().default(0);
const Result = z.object({
  type: z.literal('result'),
  is_error: z.boolean(),
  api_error_status: z.number().nullish(),
  result: z.string().default(''),
  errors: z.array(z.string()).default([]),
  total_cost_usd: z.number().nullish(),
  usage: z
    .object({
      input_tokens: count,
      cache_creation_input_tokens: count,
      cache_read_input_tokens: count,
      output_tokens: count,
    })
    .prefault({}),
});

function credential(agent: AgentOf<'claude'>): Record<string, string> {
  const key = keyOf(agent, 'ANTHROPIC_API_KEY', 'CLAUDE_CODE_OAUTH_TOKEN');
  if (key) return { [key.startsWith('sk-ant-oat') ? 'CLAUDE_CODE_OAUTH_TOKEN' : 'ANTHROPIC_API_KEY']: key };
  // Claude Code does not start without a key, though a local endpoint may want none.
  if (agent.baseUrl) return { ANTHROPIC_API_KEY: 'pawl-has-no-key' };
  const advice = 'set ANTHROPIC_API_KEY, or CLAUDE_CODE_OAUTH_TOKEN from `claude setup-token`';
  throw new PawlError('agent-unavailable', `it has no credentials: ${advice}`);
}

/** Runs `claude --print`. It gets file tools that stay in the checkout and no shell, which could read its key. */
export async function runClaude(agent: AgentOf<'claude'>, call: AgentCall): Promise<AgentResult> {
  const secrets = credential(agent);
  await using home = await privateFolder();
  const step = await runCli(agent, call, {
    args: [
      ...['--print', '--output-format', 'stream-json', '--verbose', '--no-session-persistence'],
      // No hook, skill, MCP server or setting of the checkout's is loaded.
      ...['--restricted', '--safe-mode', '--strict-mcp-config', '--disable-slash-commands'],
      ...['--permission-mode', 'acceptEdits', '--permission-prompts', 'none'],
      ...['--tools', edits(call) ? 'Read,Glob,Grep,Edit,Write' : 'Read,Glob,Grep', '--add-dir', call.checkout.root],
      ...(agent.model ? ['--model', agent.model] : []),
    ],
    env: {
      CLAUDE_CONFIG_DIR: home.path,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      CLAUDE_CODE_MAX_RETRIES: '1',
      ...(agent.baseUrl && { ANTHROPIC_BASE_URL: withoutVersion(agent.baseUrl) }),
      ...(call.maxOutputTokens && { CLAUDE_CODE_MAX_OUTPUT_TOKENS: String(call.maxOutputTokens) }),
    },
    secrets,
    scratch: home.path,
  });

  const transcript = step.stdout + step.stderr;
  const end = linesOf(step.stdout, Result).at(-1);
  if (!end) return failed(processFailure(step, step.stderr, agent.timeout), transcript);
  const { input_tokens, cache_creation_input_tokens, cache_read_input_tokens, output_tokens } = end.usage;
  const input = input_tokens + cache_creation_input_tokens + cache_read_input_tokens;
  // Claude Code works out the cost from Anthropic's prices, which say nothing about another endpoint's.
  const usage = usageOf(agent, input, output_tokens, agent.baseUrl ? null : end.total_cost_usd);
  if (end.is_error || step.exitCode !== 0) {
    const said = [end.api_error_status && `status ${end.api_error_status}:`, end.result, ...end.errors];
    return failed(processFailure(step, said.filter(Boolean).join(' '), agent.timeout), transcript, usage);
  }
  return answered(end.result, transcript, usage);
}
