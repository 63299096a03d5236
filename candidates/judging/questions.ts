import {
  analysisPrompt,
  pickPrompt,
  reviewPrompt,
  synthesisTask,
  validationPrompt,
} from '../../domain/fusion/prompts.ts';
import { Analysis, pickAmong, Validation } from '../../domain/fusion/replies.ts';
import { garbledDissent, noVote, Vote } from '../../domain/quorum/votes.ts';
import type { Step } from '../step.ts';
import { checkVote } from './ballots.ts';
import { type Consulted, consult } from './consult.ts';
import { type Span, showChange, showDrafts } from './material.ts';

type Ask = { agent: string; task: string };

const TOO_LONG = 'It was too long to be shown whole.';

async function mapReply<From, To>(
  answer: Consulted<From>,
  map: (reply: From) => To | Promise<To>,
): Promise<Consulted<To>> {
  return answer.status === 'answered' ? { ...answer, reply: await map(answer.reply) } : answer;
}

/** Nobody can be sure about what they have seen only in part. */
const asSeen = <Reply extends { confidence: 'high' | 'low'; reason: string }>(reply: Reply, whole: boolean): Reply =>
  whole ? reply : { ...reply, confidence: 'low', reason: `${TOO_LONG} ${reply.reason}` };

const labelsOf = (drafts: { label: string }[]) => drafts.map(({ label }) => label);

/** The reply's `winner` is a place in `drafts`. */
export async function pickDraft(
  step: Step,
  { agent, task, drafts: spans, unpadded }: Ask & { drafts: Span[]; unpadded: boolean },
) {
  const { drafts, whole } = await showDrafts(step.run, spans, { unpadded });
  const labels = labelsOf(drafts);
  const question = {
    prompt: pickPrompt(task, drafts),
    env: { PAWL_LABELS: labels.join(',') },
    reply: pickAmong(labels),
  };
  const answer = await consult(step, agent, { role: 'judge', ...question });
  return mapReply(answer, (pick) => ({ ...asSeen(pick, whole), winner: labels.indexOf(pick.winner) }));
}

/** The reply includes the task for the writer. */
export async function analyseDrafts(step: Step, { agent, task, drafts: spans }: Ask & { drafts: Span[] }) {
  const { drafts, whole } = await showDrafts(step.run, spans);
  const env = { PAWL_LABELS: labelsOf(drafts).join(',') };
  const answer = await consult(step, agent, {
    role: 'judge',
    prompt: analysisPrompt(task, drafts),
    env,
    reply: Analysis,
  });
  return mapReply(answer, (analysis) => {
    const { confidence, reason } = asSeen(analysis, whole);
    return { confidence, reason, task: synthesisTask(task, drafts, analysis) };
  });
}

export async function validateChange(step: Step, { agent, task, change }: Ask & { change: Span }) {
  const { text, whole } = await showChange(step.run, change);
  const question = { prompt: validationPrompt(task, text), reply: Validation, about: change };
  return mapReply(await consult(step, agent, { role: 'validator', ...question }), (reply) => asSeen(reply, whole));
}

export async function castVote(step: Step, ask: { agent: string; task?: string; lens: string; change: Span }) {
  const { agent, task, lens, change } = ask;
  const { text, whole } = await showChange(step.run, change);
  const question = { prompt: reviewPrompt(lens, task, text), env: { PAWL_LENS: lens }, reply: Vote, about: change };
  return mapReply(await consult(step, agent, { role: 'reviewer', salvage: garbledDissent, ...question }), (vote) =>
    whole || vote.verdict !== 'accept'
      ? checkVote(step.run, change.commit, vote)
      : noVote(`It accepted a change that it saw only in part. ${TOO_LONG}`),
  );
}
