import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import type { AgentOf } from '../../config/agents.ts';
import { PawlError } from '../../domain/reasons.ts';
import { isWithheld, targetOf } from '../../platform/confinement/addresses.ts';
import { BEARER_VARIABLE, keyOf, withoutVersion } from '../hosted.ts';

interface Connection {
  apiKey: string | undefined;
  baseURL: string;
  fetch: typeof fetch;
}

/** OpenAI's reasoning models refuse `max_tokens`, which is the name that the compatible servers know. */
const OPENAI_HOST = /(^|\.)(api\.openai\.com|(openai|cognitiveservices|services\.ai)\.azure\.com)$/;

const PROTOCOLS = {
  openai: {
    keyVariable: 'OPENAI_API_KEY',
    baseUrl: 'https://api.openai.com/v1',
    maxOutputTokens: undefined,
    connect: (connection: Connection) =>
      createOpenAICompatible({
        ...connection,
        name: 'pawl',
        transformRequestBody: ({ max_tokens, ...body }) => ({
          ...body,
          [OPENAI_HOST.test(new URL(connection.baseURL).hostname) ? 'max_completion_tokens' : 'max_tokens']: max_tokens,
        }),
      }),
  },
  anthropic: {
    keyVariable: 'ANTHROPIC_API_KEY',
    baseUrl: 'https://api.anthropic.com',
    // This API demands a limit. For a model that they do not know, Claude Code asks for this, and the SDK for 4,096.
    maxOutputTokens: 32_000,
    // Given no key at all, the client would send the one in the environment.
    connect: ({ baseURL, apiKey = '', fetch }: Connection, { apiKeyEnv }: AgentOf<'api'>) =>
      createAnthropic({
        ...(apiKeyEnv === BEARER_VARIABLE ? { authToken: apiKey } : { apiKey }),
        fetch,
        baseURL: `${withoutVersion(baseURL)}/v1`,
      }),
  },
};

/** Where an agent's requests go, and with which key. Throws `agent-unavailable` if none can be made. */
export function endpointOf(agent: AgentOf<'api'>) {
  const { keyVariable, baseUrl, maxOutputTokens, connect } = PROTOCOLS[agent.protocol];
  const baseURL = agent.baseUrl ?? baseUrl;
  // This request is pawl's own, so no confinement stands in its way.
  const { host } = targetOf(baseURL);
  if (isWithheld(host)) throw new PawlError('agent-unavailable', `${host} is out of reach: PAWL_OFFLINE is set`);
  const apiKey = keyOf(agent, keyVariable);
  if (!apiKey && !agent.baseUrl) throw new PawlError('agent-unavailable', `it has no credentials: set ${keyVariable}`);
  return {
    maxOutputTokens,
    model: (fetch: Connection['fetch']) => connect({ apiKey, baseURL, fetch }, agent)(agent.model),
    /** Some endpoints repeat the key that they refuse. */
    mask: (text: string) => (apiKey ? text.replaceAll(apiKey, '***') : text),
  };
}
export type Endpoint = ReturnType<typeof endpointOf>;
