import { cancellationSignal } from '@temporalio/activity';
import type { Config } from '../../config/schema.ts';
import type { Change } from '../../domain/candidate.ts';
import { type Brief, builderPrompt } from '../../domain/prompt.ts';
import type { Reason } from '../../domain/reasons.ts';
import { tail } from '../../domain/text.ts';
import type { Usage } from '../../domain/usage.ts';
import { callAgent } from '../agents/index.ts';
import { readAudits } from '../fitness/audits.ts';
import { complaint } from '../git/git.ts';
import type { Run, Services } from '../run.ts';
import { once } from '../store/store.ts';
import { commitChange } from './change.ts';

export interface DraftRequest {
  run: string;
  candidate: number;
  /** Counts this candidate's agent calls. A call that has finished is never made again. */
  call: number;
  agent: string;
  role?: 'builder' | 'writer';
  base: string;
  /** An earlier draft on `base`, to go on from. */
  repairing?: Change;
  brief: Brief;
  maxOutputTokens?: number;
}

type Outcome =
  | { status: 'drafted'; change: Change }
  | { status: 'exhausted' }
  | { status: 'failed'; reason: Reason; transient: boolean };

export type DraftResult = Outcome & { usage: Usage; transcript: string };

function describeFitness({ fitness: { lighthouse, command } }: Config): string[] {
  const metrics = Object.entries(command?.metrics ?? {});
  return [
    ...(lighthouse ? [`Raise the ${lighthouse.device} Lighthouse scores of ${lighthouse.pages.join(', ')}`] : []),
    ...metrics.map(
      ([name, { goal }]) => `${goal === 'min' ? 'Lower' : 'Raise'} ${name}, which \`${command?.run}\` prints`,
    ),
  ];
}

async function draft(run: Run, request: DraftRequest): Promise<DraftResult> {
  const { candidate, base, repairing, brief, role = 'builder', maxOutputTokens } = request;
  const { config } = run;
  const signal = cancellationSignal();
  const audits = await readAudits(run, base);
  const commands = [config.build, ...config.checks].filter((line) => line !== undefined);
  const setting = { ...config, measured: describeFitness(config), commands, audits, repairing: Boolean(repairing) };
  const prompt = run.confinement.mask(builderPrompt(brief, setting));

  await using checkout = await run.checkout(repairing?.commit ?? base, signal);
  const facts = { audits, tried: (brief.ledger ?? []).map(({ summary }) => summary) };
  const env = { PAWL_CANDIDATE: String(candidate) };
  const result = await callAgent(request.agent, { run, role, prompt, checkout, env, facts, maxOutputTokens, signal });
  const transcript = run.key('candidates', candidate, `call-${request.call}.txt`);
  await run.store.put(transcript, `${prompt}\n${'='.repeat(80)}\n${result.transcript}`);
  const answer = (outcome: Outcome) => ({ ...outcome, usage: result.usage, transcript });
  if (result.status !== 'answered') return answer(result);

  const tree = await checkout.capture().catch((error) => ({ error: tail(complaint(error), 500) }));
  if (typeof tree !== 'string') {
    const message = `It left files that git cannot add: ${tree.error}`;
    return answer({ status: 'failed', reason: { code: 'agent-error', message }, transient: false });
  }
  const change = await commitChange(run, { candidate, base, tree, summary: repairing?.summary ?? result.text });
  const empty = { reason: { code: 'empty', message: 'It changed nothing.' }, transient: false } as const;
  return answer(change ? { status: 'drafted', change } : { status: 'failed', ...(result.ifEmpty ?? empty) });
}

export const createDraftActivities = ({ openRun }: Services) => ({
  async draftChange(request: DraftRequest): Promise<DraftResult> {
    const run = await openRun(request.run);
    return once(run.store, run.key('candidates', request.candidate, `call-${request.call}.json`), () =>
      draft(run, request),
    );
  },
});
