import { z } from 'zod';
import type { AgentOf } from '../config/agents.ts';
import { sum } from '../domain/lists.ts';
import { PawlError } from '../domain/reasons.ts';
import { privateFolder } from '../platform/files.ts';
import { type AgentCall, type AgentResult, canWrite, failed, failure } from '../platform/plugins/agent.ts';
import { answered, runCli } from './cli.ts';
import { processFailure } from './failures.ts';
import { BEARER_VARIABLE, keyOf, TokenCount, usageOf, withoutVersion } from './hosted.ts';
import { ANTHROPIC } from './makers.ts';
import { linesOf } from './reply.ts';

const Used = z.object({
  inputTokens: TokenCount,
  cacheReadInputTokens: TokenCount,
  cacheCreationInputTokens: TokenCount,
  outputTokens: TokenCount,
});
const Result = z.object({
  type: z.literal('result'),
  is_error: z.boolean(),
  api_error_status: z.number().nullish(),
  result: z.string().default(''),
  errors: z.array(z.string()).default([]),
  total_cost_usd: z.number().nullish(),
  // Unlike `usage`, this includes the requests beside the main loop, such as those that compact its context.
  modelUsage: z.record(z.string(), Used).default({}),
});
/** A request that failed for good. Its wording varies far more than these codes do. */
const Trouble = z.object({ type: z.literal('assistant'), error: z.string(), api_error: z.string().nullish() });
const PASSING = ['server_error', 'overloaded', 'connection_failed', 'unexpected_response'];
/** After a cut, Claude Code asks the model to go on, and its result then holds only the rest of the message. */
const Resumed = z.object({
  type: z.literal('user'),
  message: z.object({ content: z.tuple([z.object({ text: z.string().regex(/resume directly/i) })]) }),
});
const IN_PIECES = failure('agent-error', 'its answer was cut off, and what followed does not stand alone', true);

function tokensOf({ modelUsage }: z.infer<typeof Result>) {
  const total = (key: keyof z.infer<typeof Used>) => sum(Object.values(modelUsage).map((used) => used[key]));
  const [cacheRead, cacheWrite] = [total('cacheReadInputTokens'), total('cacheCreationInputTokens')];
  return { input: total('inputTokens') + cacheRead + cacheWrite, cacheRead, cacheWrite, output: total('outputTokens') };
}

function credential(agent: AgentOf<'claude'>): Record<string, string> {
  const key = keyOf(agent, 'ANTHROPIC_API_KEY', 'CLAUDE_CODE_OAUTH_TOKEN');
  if (key && agent.apiKeyEnv === BEARER_VARIABLE) return { [BEARER_VARIABLE]: key };
  if (key) return { [key.startsWith('sk-ant-oat') ? 'CLAUDE_CODE_OAUTH_TOKEN' : 'ANTHROPIC_API_KEY']: key };
  // Claude Code does not start without a key, though a local endpoint may want none.
  if (agent.baseUrl) return { ANTHROPIC_API_KEY: 'pawl-has-no-key' };
  const advice = 'set ANTHROPIC_API_KEY, or CLAUDE_CODE_OAUTH_TOKEN from `claude setup-token`';
  throw new PawlError('agent-unavailable', `it has no credentials: ${advice}`);
}

/** Runs `claude --print`. It gets file tools that stay in the checkout and no shell, which could read its key. */
export async function runClaude(agent: AgentOf<'claude'>, call: AgentCall): Promise<AgentResult> {
  const secrets = credential(agent);
  await using home = await privateFolder(call.run.scratch);
  const step = await runCli(agent, call, {
    args: [
      ...['--print', '--output-format', 'stream-json', '--verbose', '--no-session-persistence'],
      // No hook, skill, MCP server or setting of the checkout's is loaded.
      ...['--restricted', '--safe-mode', '--strict-mcp-config', '--disable-slash-commands'],
      ...['--permission-mode', 'acceptEdits', '--permission-prompts', 'none'],
      ...['--tools', canWrite(call) ? 'Read,Glob,Grep,Edit,Write' : 'Read,Glob,Grep', '--add-dir', call.checkout.root],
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
    endpoints: [agent.baseUrl ?? ANTHROPIC],
    scratch: home.path,
  });

  const transcript = step.stdout + step.stderr;
  const end = linesOf(step.stdout, Result).at(-1);
  if (!end) return failed(processFailure(step, step.stderr, agent.timeout), transcript);
  // Claude Code works out the cost from Anthropic's prices, which say nothing about another endpoint's.
  const usage = usageOf(agent, tokensOf(end), agent.baseUrl ? null : end.total_cost_usd);
  if (!end.is_error && step.exitCode === 0) {
    return answered(end.result, transcript, usage, linesOf(step.stdout, Resumed).length > 0 ? IN_PIECES : undefined);
  }

  const said = [end.api_error_status && `status ${end.api_error_status}:`, end.result, ...end.errors];
  const { reason, transient } = processFailure(step, said.filter(Boolean).join(' '), agent.timeout);
  const trouble = linesOf(step.stdout, Trouble).at(-1);
  const passes = PASSING.some((code) => code === trouble?.error || code === trouble?.api_error);
  return failed({ reason, transient: transient || (passes && reason.code === 'agent-error') }, transcript, usage);
}
