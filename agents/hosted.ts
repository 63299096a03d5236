import { z } from 'zod';
import type { AgentConfig, AgentOf } from '../config/agents.ts';
import { PawlError } from '../domain/reasons.ts';
import { UNKNOWN_USAGE, type Usage } from '../domain/usage.ts';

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

/** Anthropic's clients send the key in this variable as a bearer token, which is all that some gateways take. */
export const BEARER_VARIABLE = 'ANTHROPIC_AUTH_TOKEN';

/** A number of tokens in a maker's report. */
export const TokenCount = z.number().default(0);

/** `input` includes what was read from the cache and written to it; `output` includes reasoning. */
type Tokens = Partial<Record<'input' | 'cacheRead' | 'cacheWrite' | 'output', number | undefined>>;

export function usageOf({ price }: Hosted, used: Tokens = {}, reportedUsd: number | null = null): Usage {
  const { input = 0, cacheRead = 0, cacheWrite = 0, output = 0 } = used;
  const tokens = input + output;
  // No call takes zero tokens: that is how a client says that the endpoint did not tell.
  if (tokens === 0) return UNKNOWN_USAGE;
  if (!price) return { tokens, costUsd: reportedUsd };
  const microUsd =
    Math.max(0, input - cacheRead - cacheWrite) * price.input +
    cacheRead * (price.cacheRead ?? price.input) +
    cacheWrite * (price.cacheWrite ?? price.input) +
    output * price.output;
  return { tokens, costUsd: microUsd / 1e6 };
}
