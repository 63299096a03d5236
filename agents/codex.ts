import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import type { AgentOf } from '../config/agents.ts';
import { privateFolder } from '../platform/files.ts';
import { type AgentCall, type AgentResult, canWrite, failed, failure } from '../platform/plugins/agent.ts';
import { answered, runCli } from './cli.ts';
import { lendLogin } from './codex-login.ts';
import { processFailure } from './failures.ts';
import { keyOf, TokenCount, usageOf } from './hosted.ts';
import { CODEX_LOGIN, OPENAI } from './makers.ts';
import { linesOf } from './reply.ts';

const KEY = 'PAWL_AGENT_KEY';

const Message = z.object({ item: z.object({ type: z.literal('agent_message'), text: z.string() }) });
const Acted = z.object({
  item: z.object({ type: z.enum(['command_execution', 'file_change']), status: z.literal('completed') }),
});
// The input includes what was cached, and the output includes reasoning.
const Used = z
  .object({
    input_tokens: TokenCount,
    cached_input_tokens: TokenCount,
    cache_write_input_tokens: TokenCount,
    output_tokens: TokenCount,
  })
  .transform((used) => ({
    input: used.input_tokens,
    cacheRead: used.cached_input_tokens,
    cacheWrite: used.cache_write_input_tokens,
    output: used.output_tokens,
  }));
const Completed = z.object({ type: z.literal('turn.completed'), usage: Used.optional() });
// Events of the type `error` also occur in runs that go well.
const Failed = z.object({ type: z.literal('turn.failed'), error: z.object({ message: z.string() }) });

const FEATURES_OFF = [
  'unbounded_connection_retries', // a refused connection would be tried for ever
  'shell_snapshot', // it would hand every variable to the model's commands
  'goals', // the model could set itself a goal, which outlives the turn
  ...['apps', 'plugins', 'remote_plugin', 'hooks', 'browser_use', 'computer_use', 'image_generation'],
];

/** JSON's strings are also TOML's. */
const quoted = JSON.stringify;

/** macOS puts no sandbox inside another, so there pawl's is the only one. */
const canNestSandbox = ({ run }: AgentCall) => process.platform !== 'darwin' || !run.config.confinement.enabled;

function settings(agent: AgentOf<'codex'>, call: AgentCall, access: { key?: string; login?: string; temp: string }) {
  const { key, login, temp } = access;
  return `
${agent.model ? `model = ${quoted(agent.model)}` : ''}
${agent.baseUrl ? `chatgpt_base_url = ${quoted(agent.baseUrl)}` : ''}
model_provider = "pawl"
default_permissions = ${quoted(canNestSandbox(call) ? 'pawl' : ':danger-full-access')}
approval_policy = "never"
cli_auth_credentials_store = "file"
allow_login_shell = false
check_for_update_on_startup = false
web_search = "disabled"
agents.enabled = false
analytics.enabled = false
feedback.enabled = false
otel = { exporter = "none", metrics_exporter = "none" }
skills = { include_instructions = false, bundled.enabled = false }
shell_environment_policy.inherit = "core"

[features]
${FEATURES_OFF.map((feature) => `${feature} = false`).join('\n')}

[model_providers.pawl]
name = ${quoted(agent.baseUrl ? 'pawl' : 'OpenAI')}
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 1
${agent.baseUrl ? `base_url = ${quoted(agent.baseUrl)}` : ''}
${key ? `env_key = "${KEY}"` : `requires_openai_auth = ${login !== undefined}`}

[permissions.pawl.filesystem]
":root" = "read"
${quoted(call.checkout.root)} = ${quoted(canWrite(call) ? 'write' : 'read')}
${quoted(temp)} = "write"
${login ? `${quoted(login)} = "deny"` : ''}
`;
}

function endpointsOf({ baseUrl }: AgentOf<'codex'>, hasLogin: boolean): string[] {
  if (!hasLogin) return [baseUrl ?? OPENAI];
  return [...(baseUrl ? [baseUrl] : CODEX_LOGIN.models), CODEX_LOGIN.refresh];
}

/** Runs `codex exec`. Codex's own sandbox, inside pawl's, keeps the credential and the network from the model's commands. */
export async function runCodex(agent: AgentOf<'codex'>, call: AgentCall): Promise<AgentResult> {
  const key = agent.login ? undefined : keyOf(agent, 'CODEX_API_KEY', 'OPENAI_API_KEY');
  await using scratch = await privateFolder(call.run.scratch);
  // Side by side, since Codex installs its helpers in no home below the temp folder.
  const [home, temp] = [join(scratch.path, 'codex'), join(scratch.path, 'tmp')];
  const login = agent.login || !(key || agent.baseUrl) ? join(home, 'auth.json') : undefined;
  await Promise.all([mkdir(home), mkdir(temp)]);
  await writeFile(join(home, 'config.toml'), settings(agent, call, { key, login, temp }));
  using _lent = login ? await lendLogin(login, agent.timeout, call.signal) : undefined;

  const codex = (...args: string[]) =>
    runCli(agent, call, {
      args,
      scratch: scratch.path,
      env: { CODEX_HOME: home, TMPDIR: temp },
      secrets: key ? { [KEY]: key } : {},
      endpoints: endpointsOf(agent, login !== undefined),
    });

  const step = await codex('exec', '--json', '--ephemeral', '--ignore-rules', '--skip-git-repo-check', '-');
  const transcript = step.stdout + step.stderr;
  const completed = linesOf(step.stdout, Completed).at(-1);
  const usage = usageOf(agent, completed?.usage);
  if (step.exitCode !== 0 || !completed) {
    const said = linesOf(step.stdout, Failed).at(-1)?.error.message ?? step.stderr;
    return failed(processFailure(step, said, agent.timeout), transcript, usage);
  }
  // Codex tells only its model when its sandbox cannot start, and then ends as if all were well.
  if (canWrite(call) && linesOf(step.stdout, Acted).length === 0) {
    const trial = await codex('sandbox', '--', 'true');
    const why = failure('agent-unavailable', `its sandbox cannot start on this machine: ${trial.stderr}`);
    if (trial.exitCode) return failed(why, transcript, usage);
  }
  return answered(linesOf(step.stdout, Message).at(-1)?.item.text ?? '', transcript, usage);
}
