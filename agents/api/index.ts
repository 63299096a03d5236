import type { AgentOf } from '../../config/agents.ts';
import { PawlError } from '../../domain/reasons.ts';
import { type AgentCall, type AgentResult, canWrite, failed, failure } from '../../platform/plugins/agent.ts';
import { askFor, readReply } from '../reply.ts';
import { describeProject } from './context.ts';
import { applyEdits, Edits } from './edits.ts';
import { endpointOf } from './endpoint.ts';
import { request } from './request.ts';

/** One request to a model. As a builder or writer it is shown the project and returns edits, which pawl applies. */
export async function runApi(agent: AgentOf<'api'>, call: AgentCall): Promise<AgentResult> {
  const endpoint = endpointOf(agent);
  const ask = (...parts: string[]) => request(agent, endpoint, { ...call, prompt: parts.join('\n\n') });
  if (!canWrite(call) && call.role !== 'analyst') return ask(call.prompt);
  const project = await describeProject(call);
  if (!canWrite(call)) return ask(project, call.prompt);

  const result = await ask(project, call.prompt, 'You have no tools: give your change as edits.', askFor(Edits));
  if (result.status !== 'answered') return result;
  try {
    const read = readReply(result.text, Edits);
    if ('problem' in read) throw new PawlError('bad-reply', read.problem);
    await applyEdits(call.checkout.dir, read.reply.edits);
    return { ...result, text: read.reply.summary };
  } catch (error) {
    if (!(error instanceof PawlError)) throw error;
    return failed(failure(error.code, error.message), result.transcript, result.usage);
  }
}
