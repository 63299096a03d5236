import { existsSync, statSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { dirname, isAbsolute, join } from 'node:path';
import { z } from 'zod';
import type { AgentOf } from '../config/agents.ts';
import { UNKNOWN_USAGE, type Usage } from '../domain/usage.ts';
import { modelUrls, variablesNamed } from '../platform/confinement/environment.ts';
import { parseJson } from '../platform/json.ts';
import { type AgentCall, type AgentResult, canWrite, failed, failure } from '../platform/plugins/agent.ts';
import { hidesScripts, isRelative, type Word, wordsOf } from '../platform/shell.ts';
import { processFailure, whyIdle } from './failures.ts';
import { requiredVariable } from './hosted.ts';
import { makersOf } from './makers.ts';

const USAGE_LINE = /^PAWL_USAGE (.*)\n?/m;
// A negative amount would add to the budget.
const amount = z.number().min(0).nullable().catch(null);
const Reported = z.object({ tokens: amount, costUsd: amount });
const isFile = (path: string) => existsSync(path) && statSync(path).isFile();

/** A script may need the files beside it, but never gets a temp folder, a home, or a folder such as `~/code` for that. */
function readableFor({ text, isScript }: Word): string[] {
  if (!isAbsolute(text) || !isFile(text)) return [];
  const holds = (folder: string) => join(folder, '/').startsWith(join(dirname(text), '/'));
  const shared = holds(homedir()) || holds(tmpdir()) || dirname(dirname(text)) === homedir();
  return [isScript && !shared ? dirname(text) : text];
}

/** Beside a gateway's address, a key in a maker's usual variable is the gateway's. */
function endpointsOf({ baseUrl }: AgentOf<'command'>, variables: Record<string, string>): string[] {
  if (baseUrl) return [baseUrl];
  return modelUrls(variables).length > 0 ? [] : makersOf(Object.keys(variables));
}

function reportedUsage(stdout: string): Usage {
  return Reported.safeParse(parseJson(USAGE_LINE.exec(stdout)?.[1] ?? '')).data ?? UNKNOWN_USAGE;
}

/** Runs the user's own agent. Its scripts come from the starting commit, so that no candidate can rewrite them. */
export async function runCommand(agent: AgentOf<'command'>, call: AgentCall): Promise<AgentResult> {
  const { run, signal } = call;
  const secrets = Object.fromEntries(agent.env.map((name) => [name, requiredVariable(name)]));
  const namesStart = agent.run.includes('PAWL_START');
  if ((call.role === 'validator' || call.role === 'reviewer') && !namesStart && hidesScripts(agent.run)) {
    const message = `\`${agent.run}\` would let a change supply its own ${call.role}; name the script itself, or use $PAWL_START`;
    return failed(failure('agent-unavailable', message));
  }
  const words = wordsOf(agent.run);
  // A judge starts in an empty folder, so the files among its arguments are the project's too.
  const wanted = words.filter(
    (word) => isRelative(word) && (word.isScript || (call.role === 'judge' && /\.\w+$/.test(word.text))),
  );
  await using start = wanted.length > 0 || namesStart ? await run.startCheckout(signal) : undefined;
  const inStart = ({ text }: Word) => start !== undefined && existsSync(join(start.dir, text));
  const missing = wanted.find((word) => word.isScript && !/[$*]/.test(word.text) && !inStart(word));
  if (missing) {
    const message = `${missing.text} is not in the starting commit; commit it, or give its absolute path`;
    return failed(failure('agent-unavailable', message));
  }
  const command = wanted
    .filter((word) => word.isScript || inStart(word))
    .reduceRight((text, { index }) => `${text.slice(0, index)}"$PAWL_START"/${text.slice(index)}`, agent.run);

  const step = await run.confinement.run({
    kind: 'agent',
    command,
    checkout: call.checkout,
    readOnly: !canWrite(call),
    readable: [...(start ? [start.root, ...start.readable] : []), ...words.flatMap(readableFor)],
    env: {
      ...call.env,
      PAWL_ROLE: call.role,
      ...(start && { PAWL_START: start.dir }),
      ...(agent.model && { PAWL_MODEL: agent.model }),
      ...(agent.baseUrl && { PAWL_BASE_URL: agent.baseUrl }),
      ...(call.maxOutputTokens && { PAWL_MAX_OUTPUT_TOKENS: String(call.maxOutputTokens) }),
    },
    secrets,
    endpoints: endpointsOf(agent, { ...variablesNamed(run.config.confinement.env), ...secrets }),
    stdin: call.prompt,
    parsed: true,
    timeoutMs: agent.timeout,
    signal,
  });
  const usage = reportedUsage(step.stdout);
  const text = step.stdout.replace(USAGE_LINE, '');
  const transcript = [text, step.stderr].filter(Boolean).join('\n');
  if (step.exitCode !== 0) return failed(processFailure(step, transcript, agent.timeout), transcript, usage);
  return { status: 'answered', text, ifEmpty: whyIdle(step, text), transcript, usage };
}
