import type { AgentConfig, AgentOf } from '../../config/agents.ts';
import { PawlError } from '../../domain/reasons.ts';
import type { Usage } from '../../domain/usage.ts';

type Hosted = AgentOf<'codex' | 'claude' | 'api'>;

export function requiredVariable(name: string): string {
  const value = process.env[name]?.trim();
  if (!value) throw new PawlError('agent-unavailable', `${name} is not set where the worker runs`);
  return value;
}

/** The agent's key. One from the maker's usual variables goes only to the maker, never to a `baseUrl`. */
export function keyOf({ apiKeyEnv, baseUrl }: Hosted, ...usual: string[]): string | undefined {
  const name = apiKeyEnv ?? usual.find((name) => !baseUrl && process.env[name]);
  return name && requiredVariable(name);
}

/** Where the maker's usual variables name a gateway, the key in them is the gateway's, and must not go to the maker. */
export function withGateway(agent: AgentConfig, env = process.env): AgentConfig {
  if (agent.kind === 'command' || agent.kind === 'recipes' || agent.baseUrl || agent.apiKeyEnv) return agent;
  const isAnthropic = agent.kind === 'claude' || (agent.kind === 'api' && agent.protocol === 'anthropic');
  const maker = isAnthropic ? 'ANTHROPIC' : 'OPENAI';
  const [baseUrl, apiKeyEnv] = [env[`${maker}_BASE_URL`]?.replace(/\/+$/, ''), `${maker}_API_KEY`];
  return baseUrl && env[apiKeyEnv] && !('login' in agent && agent.login) ? { ...agent, baseUrl, apiKeyEnv } : agent;
}

/** Anthropic's clients disagree on whether `/v1` belongs to the address, so either way is taken. */
export const withoutVersion = (baseUrl: string) => baseUrl.replace(/\/v1$/, '');

/** No call takes zero tokens: that is how a client says that the endpoint did not tell. */
export function usageOf({ price }: Hosted, input = 0, output = 0, reportedUsd: number | null = null): Usage {
  if (input + output === 0) return { tokens: null, costUsd: null };
  return { tokens: input + output, costUsd: price ? (input * price.input + output * price.output) / 1e6 : reportedUsd };
}
