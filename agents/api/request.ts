import { APICallError, type FinishReason, generateText, JSONParseError, type LanguageModelUsage } from 'ai';
import { EnvHttpProxyAgent, errors, fetch as fetchWith } from 'undici';
import { z } from 'zod';
import type { AgentOf } from '../../config/agents.ts';
import { parseJson } from '../../platform/json.ts';
import { type AgentCall, type AgentResult, type Failure, failed, failure } from '../../platform/plugins/agent.ts';
import { providerTrouble, timedOut } from '../failures.ts';
import { TokenCount, usageOf } from '../hosted.ts';
import type { Endpoint } from './endpoint.ts';

const MOST_RESPONSE_BYTES = 8 * 1024 * 1024;

/** Local servers leave a model's reasoning in its text, where a draft of the reply would pass for a second one. */
const THINKING = /^\s*<think>.*?<\/think>\s*/s;

/** A router that has sent its 200 can report a later failure only in the body. */
const LateError = z.object({ error: z.object({ message: z.string() }) });

const UNFINISHED: Partial<Record<FinishReason, Failure>> = {
  length: failure('bad-reply', 'its reply was cut off at the output limit'),
  'content-filter': failure('bad-reply', "the model, or its provider's filter, refused to answer"),
};
const BROKEN_OFF = failure('agent-error', 'its response broke off before the end', true);

const TOO_LARGE = failure('bad-reply', `its response is larger than the limit of ${MOST_RESPONSE_BYTES / 2 ** 20} MiB`);

/** Both fetch and the SDK wrap what the dispatcher throws. */
const isTooLarge = (error: unknown): boolean =>
  error instanceof errors.ResponseExceededMaxSizeError || (error instanceof Error && isTooLarge(error.cause));

function requestFailure(error: unknown, mask: Endpoint['mask']): Failure {
  if (isTooLarge(error)) return TOO_LARGE;
  if (!APICallError.isInstance(error)) return failure('agent-error', mask(String(error)));
  const { statusCode, isRetryable, data } = error;
  const body = error.responseBody?.trim() ?? '';
  if (statusCode === 200 && !LateError.safeParse(parseJson(body)).success) {
    // A proxy may turn a cut into an orderly end, which leaves the start of a JSON object, or nothing.
    const isCut = isRetryable || (JSONParseError.isInstance(error.cause) && /^(\{|$)/.test(body));
    return isCut ? BROKEN_OFF : failure('bad-reply', mask(`its response is malformed: ${body || error.cause}`));
  }
  // The SDK finds the message only in the maker's own shape of an error.
  const message = mask(data || !body ? error.message : body).replace(/\s+/g, ' ');
  const said = statusCode ? `status ${statusCode}: ${message}` : message;
  return providerTrouble(said) ?? failure('agent-error', said, isRetryable);
}

function tokensOf({ inputTokens: input = 0, outputTokens = 0, inputTokenDetails, raw }: LanguageModelUsage) {
  // Some endpoints, such as xAI's, count reasoning in the total but not in the output.
  const output = Math.max(outputTokens, TokenCount.catch(0).parse(raw?.total_tokens) - input);
  const { cacheReadTokens: cacheRead, cacheWriteTokens: cacheWrite } = inputTokenDetails;
  return { input, output, cacheRead, cacheWrite };
}

/** Sends the call's prompt, once. */
export async function request(agent: AgentOf<'api'>, endpoint: Endpoint, call: AgentCall): Promise<AgentResult> {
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
    const { finalStep } = await generateText({
      model: endpoint.model(send as unknown as typeof fetch),
      prompt: call.prompt,
      maxOutputTokens: call.maxOutputTokens ?? endpoint.maxOutputTokens,
      maxRetries: 0,
      abortSignal: AbortSignal.any([deadline, ...(call.signal ? [call.signal] : [])]),
    });
    const { text, finishReason, rawFinishReason } = finalStep;
    const usage = usageOf(agent, tokensOf(finalStep.usage));
    const unfinished = rawFinishReason === 'error' ? BROKEN_OFF : UNFINISHED[finishReason];
    if (unfinished) return failed(unfinished, text, usage);
    return { status: 'answered', text: text.replace(THINKING, ''), transcript: text, usage };
  } catch (error) {
    call.signal?.throwIfAborted();
    return failed(deadline.aborted ? timedOut(agent.timeout) : requestFailure(error, endpoint.mask));
  } finally {
    await dispatcher.destroy();
  }
}
