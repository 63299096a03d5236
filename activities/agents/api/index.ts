import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { APICallError, generateText } from 'ai';
import { EnvHttpProxyAgent, fetch as fetchWith } from 'undici';
import type { AgentOf } from '../../../config/agents.ts';
import { PawlError } from '../../../domain/reasons.ts';
import { isLoopback, targetOf } from '../../confinement/addresses.ts';
import { failed, failure, providerTrouble, timedOut } from '../failures.ts';
import { keyOf, usageOf, withoutVersion } from '../hosted.ts';
import { askFor, readReply } from '../reply.ts';
import { type AgentCall, type AgentResult, edits, type Failure } from '../types.ts';
import { describeProject } from './context.ts';
import { applyEdits, Edits } from './edits.ts';

const MOST_RESPONSE_BYTES = 8 * 1024 * 1024;

interface Connection {
  apiKey: string | undefined;
  baseUrl: string;
  fetch: typeof fetch;
}

const PROTOCOLS = {
  openai: {
    keyVariable: 'OPENAI_API_KEY',
    baseUrl: 'https://api.openai.com/v1',
    connect: ({ baseUrl, ...rest }: Connection) =>
      createOpenAICompatible({
        ...rest,
        name: 'pawl',
        baseURL: baseUrl,
        // OpenAI's reasoning models refuse `max_tokens`, which is the name that the compatible servers know.
        transformRequestBody: ({ max_tokens, ...body }) => ({
          ...body,
          [new URL(baseUrl).hostname === 'api.openai.com' ? 'max_completion_tokens' : 'max_tokens']: max_tokens,
        }),
      }),
  },
  anthropic: {
    keyVariable: 'ANTHROPIC_API_KEY',
    baseUrl: 'https://api.anthropic.com',
    // Given no key at all, the client would send the one in the environment.
    connect: ({ baseUrl, apiKey = '', fetch }: Connection) =>
      createAnthropic({ apiKey, fetch, baseURL: `${withoutVersion(baseUrl)}/v1` }),
  },
};

function requestFailure(error: unknown): Failure {
  if (!APICallError.isInstance(error)) return failure('agent-error', String(error));
  const said = error.statusCode ? `status ${error.statusCode}: ${error.message}` : error.message;
  if (error.statusCode === 200 && !error.isRetryable)
    return failure('bad-reply', `its response is malformed: ${error.message}`);
  return providerTrouble(said.replace(/\s+/g, ' ')) ?? failure('agent-error', said, error.isRetryable);
}

async function ask(agent: AgentOf<'api'>, call: AgentCall, prompt: string, apiKey?: string): Promise<AgentResult> {
  const protocol = PROTOCOLS[agent.protocol];
  // The built-in fetch gives up after five minutes, whatever the agent's timeout, and reads a body of any size.
  const dispatcher = new EnvHttpProxyAgent({
    httpProxy: '',
    headersTimeout: 0,
    bodyTimeout: 0,
    maxResponseSize: MOST_RESPONSE_BYTES,
  });
  const deadline = AbortSignal.timeout(agent.timeout);
  // A redirect would carry the key to another host.
  const send = (url: string, init: object) => fetchWith(url, { ...init, dispatcher, redirect: 'manual' });
  try {
    const { text, usage, finishReason } = await generateText({
      model: protocol.connect({
        apiKey,
        baseUrl: agent.baseUrl ?? protocol.baseUrl,
        fetch: send as unknown as typeof fetch,
      })(agent.model),
      prompt,
      maxOutputTokens: call.maxOutputTokens,
      maxRetries: 0,
      abortSignal: AbortSignal.any([deadline, ...(call.signal ? [call.signal] : [])]),
    });
    const used = usageOf(agent, usage.inputTokens, usage.outputTokens);
    if (finishReason === 'length')
      return failed(failure('bad-reply', 'its reply was cut off at the output limit'), text, used);
    return { status: 'answered', text, transcript: text, usage: used };
  } catch (error) {
    call.signal?.throwIfAborted();
    const { reason, transient } = deadline.aborted ? timedOut(agent.timeout) : requestFailure(error);
    // Some endpoints repeat the key that they refuse.
    return failed(failure(reason.code, apiKey ? reason.message.replaceAll(apiKey, '***') : reason.message, transient));
  } finally {
    await dispatcher.destroy();
  }
}

/** One request to a model. As a builder or writer it is shown the project and returns edits, which pawl applies. */
export async function runApi(agent: AgentOf<'api'>, call: AgentCall): Promise<AgentResult> {
  const { keyVariable, baseUrl } = PROTOCOLS[agent.protocol];
  // This request is pawl's own, so no confinement stands in its way.
  const { host } = targetOf(agent.baseUrl ?? baseUrl);
  if (process.env.PAWL_OFFLINE === '1' && !isLoopback(host))
    throw new PawlError('agent-unavailable', `${host} is out of reach: PAWL_OFFLINE is set`);
  const apiKey = keyOf(agent, keyVariable);
  if (!apiKey && !agent.baseUrl) throw new PawlError('agent-unavailable', `it has no credentials: set ${keyVariable}`);
  if (call.role === 'analyst') return ask(agent, call, `${await describeProject(call)}\n\n${call.prompt}`, apiKey);
  if (!edits(call)) return ask(agent, call, call.prompt, apiKey);

  const prompt = [
    await describeProject(call),
    call.prompt,
    'You have no tools: give your change as edits.',
    askFor(Edits),
  ];
  const result = await ask(agent, call, prompt.join('\n\n'), apiKey);
  if (result.status !== 'answered') return result;
  try {
    const read = readReply(result.text, Edits);
    if ('problem' in read) throw new PawlError('bad-reply', read.problem);
    await applyEdits(call.checkout.dir, read.reply.edits);
    return { ...result, text: read.reply.summary };
  } catch (error) {
    if (!(error instanceof PawlError)) throw error;
    return failed({ reason: error.reason, transient: false }, result.transcript, result.usage);
  }
}
