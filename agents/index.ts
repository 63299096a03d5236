import type { AgentConfig, AgentOf } from '../config/agents.ts';
import { PawlError } from '../domain/reasons.ts';
import { type AgentCall, type AgentResult, type Failure, failed, failure } from '../platform/plugins/agent.ts';
import { runClaude } from './claude.ts';
import { runCodex } from './codex.ts';
import { runCommand } from './command.ts';
import { withGateway } from './hosted.ts';
import { askFor, readReply } from './reply.ts';

type Kind = AgentConfig['kind'];

const KINDS: { [K in Kind]: (agent: AgentOf<K>, call: AgentCall) => Promise<AgentResult> } = {
  codex: runCodex,
  claude: runClaude,
  command: runCommand,
  // These two load on first use, since every command would otherwise pay for their libraries.
  api: async (agent, call) => (await import('./api/index.ts')).runApi(agent, call),
  recipes: async (agent, call) => (await import('./recipes.ts')).runRecipes(agent, call),
};

const MOST_TRANSCRIPT = 256 * 1024;
const MOST_TEXT = 16 * 1024;
const MOST_MESSAGE = 1000;

/** A kind may give up by throwing a `PawlError`, as it does for a missing key or program. */
async function attempt<K extends Kind>(kind: K, agent: AgentOf<K>, call: AgentCall): Promise<AgentResult> {
  const prompt = call.reply ? `${call.prompt}\n\n${askFor(call.reply)}\n` : call.prompt;
  try {
    return await KINDS[kind](agent, { ...call, prompt });
  } catch (error) {
    if (error instanceof PawlError && error.code === 'agent-unavailable')
      return failed(failure(error.code, error.message));
    throw error;
  }
}

/** Keeps both ends of a long text: the start says what was tried, the end how it went. */
const bounded = (text: string, most: number) =>
  text.length <= most
    ? text
    : `${text.slice(0, most / 2)}\n[${text.length - most} characters left out]\n${text.slice(-most / 2)}`;

function withReply(result: AgentResult, { run, reply }: AgentCall): AgentResult {
  if (result.status !== 'answered' || !reply) return result;
  const read = readReply(result.text, reply);
  const masked = (_key: string, value: unknown) =>
    typeof value === 'string' ? run.confinement.maskCredentials(value) : value;
  if ('reply' in read) return { ...result, reply: JSON.parse(JSON.stringify(read.reply), masked) };
  const trouble = result.ifEmpty?.reason.code === 'empty' ? undefined : result.ifEmpty;
  return failed(trouble ?? failure('bad-reply', read.problem), result.transcript, result.usage);
}

export async function callAgent(name: string, call: AgentCall): Promise<AgentResult> {
  const { config, confinement } = call.run;
  const agent = config.agents[name];
  const known = Object.keys(config.agents).join(', ');
  if (!agent) throw new PawlError('bad-config', `No agent is named "${name}"; there are: ${known}`);
  const result = withReply(await attempt(agent.kind, withGateway(agent), call), call);

  const safe = (text: string, most: number) => bounded(confinement.mask(text), most);
  const safeFailure = ({ reason, transient }: Failure) =>
    failure(reason.code, safe(reason.message, MOST_MESSAGE), transient);
  const transcript = safe(result.transcript, MOST_TRANSCRIPT);
  if (result.status === 'failed') return failed(safeFailure(result), transcript, result.usage);
  if (result.status === 'exhausted') return { ...result, transcript };
  const ifEmpty = result.ifEmpty && safeFailure(result.ifEmpty);
  return { ...result, transcript, text: safe(result.text, MOST_TEXT), ifEmpty };
}
