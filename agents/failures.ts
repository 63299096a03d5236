import ms from 'ms';
import type { StepResult } from '../platform/confinement/types.ts';
import { withoutEscapes } from '../platform/escapes.ts';
import { type Failure, failure } from '../platform/plugins/agent.ts';

const status = (codes: string) => String.raw`\b(?:status|http|error|code)\W{0,4}(?:code\W{1,3})?(?:${codes})\b`;
const anyOf = (...patterns: string[]) => new RegExp(patterns.join('|'), 'i');

// Agents report failures only as text. A spent quota also comes as a 429, so it is looked for first.
const UNAVAILABLE = anyOf(
  status('401|402|403'),
  String.raw`\b40[123] (?:unauthorized|payment required|forbidden)`,
  'insufficient[ _](?:quota|credits|balance)|credit balance is too low|out of (?:credits|quota)',
  'quota.{0,40}(?:exceeded|exhausted|reached|spent)|(?:exceeded|exhausted|reached|hit).{0,40}(?:quota|usage limit)',
  "usage[ _]limit[ _](?:reached|exceeded)|you've hit your.{0,20} limit",
  '(?:invalid|incorrect|missing|expired)[ _](?:x-)?api[ _-]key|api key (?:is )?(?:not valid|invalid|missing)',
  'authentication[ _](?:error|failed)|not logged in|please (?:run /login|(?:log|sign) in again)',
  'hit your spend cap|upgrade to plus|access token could not be refreshed',
  'model.{0,80}(?:does not|may not) exist|model_not_found',
);
/** Some providers call a limit a minute a quota too. */
const PER_MINUTE = /check quota|retry in [\d.]+m?s/i;
const TRANSIENT = anyOf(
  status(String.raw`408|429|5\d\d`),
  'too many requests|rate[ _]limit(?:ed|[ _](?:error|exceeded|reached))|overloaded|high demand',
  'internal server error|bad gateway|service unavailable|gateway time-?out',
  'ECONN(?:RESET|REFUSED)|ETIMEDOUT|EAI_AGAIN|socket hang up|stream disconnected|error sending request',
  'connection (?:error|reset|refused|closed|failed|lost|dropped)|unable to connect',
  'model is at capacity|request timed out|error while reading the server response',
);

/** A 403 from pawl's proxy says nothing about a key. */
const OWN_REFUSAL = /refused by pawl|pawl refused/i;

/** By a signal; or as a shell tells of SIGKILL and SIGTERM, which come from outside the program. */
const KILLED = [null, 137, 143];

const LAST_CHARACTERS = 600;
const lastWords = (output: string) => withoutEscapes(output).trim().slice(-LAST_CHARACTERS);

export const timedOut = (timeoutMs: number) =>
  failure('timeout', `no answer within ${ms(timeoutMs)}; raise the agent's timeout if it needs longer`);

/** What the end of an agent's output says about its provider, if anything. */
export function providerTrouble(...outputs: string[]): Failure | undefined {
  const lines = outputs
    .flatMap((output) => output.slice(-8 * LAST_CHARACTERS).split('\n'))
    .filter((line) => !OWN_REFUSAL.test(line));
  const refusal = lines.findLast((line) => UNAVAILABLE.test(line) && !PER_MINUTE.test(line));
  if (refusal) return failure('agent-unavailable', `check its credentials, model and quota: ${lastWords(refusal)}`);
  const outage = lines.findLast((line) => TRANSIENT.test(line) || (UNAVAILABLE.test(line) && PER_MINUTE.test(line)));
  return outage ? failure('agent-error', lastWords(outage), true) : undefined;
}

function causeOf(step: StepResult, said: string, timeoutMs: number): Failure {
  if (step.timedOut) return timedOut(timeoutMs);
  if (step.exceeded) return failure('agent-error', step.exceeded);
  // The shell's codes for a program that is not executable, or not there.
  if (step.exitCode === 126 || step.exitCode === 127) {
    return failure('agent-unavailable', `it is not installed, or not executable: ${lastWords(said)}`);
  }
  const killed = KILLED.includes(step.exitCode);
  const ending = killed ? 'it was killed' : `it exited with status ${step.exitCode}`;
  return providerTrouble(said) ?? failure('agent-error', `${ending}: ${lastWords(said) || 'no output'}`, killed);
}

function withRefusals({ reason, transient }: Failure, { refusals }: StepResult): Failure {
  const unsaid = refusals.filter((refusal) => !reason.message.includes(refusal));
  return failure(reason.code, [reason.message, ...unsaid].join('\n'), transient);
}

/** Why a process failed, given what it said and the connections that it was refused. */
export function processFailure(step: StepResult, said: string, timeoutMs: number): Failure {
  if (step.cutOff) return failure('agent-unavailable', step.refusals.join('\n'));
  return withRefusals(causeOf(step, said, timeoutMs), step);
}

/** For a process that exits with 0: why it may have changed nothing. */
export function whyIdle(step: StepResult, said: string): Failure | undefined {
  const trouble = providerTrouble(said, step.stderr);
  return step.refusals.length > 0 ? withRefusals(trouble ?? failure('empty', 'It changed nothing.'), step) : trouble;
}
