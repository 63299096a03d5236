import { checkEntries, checkVote } from '../candidates/judging/ballots.ts';
import { type Consulted, consult } from '../candidates/judging/consult.ts';
import { type Span, showChange, showDrafts } from '../candidates/judging/material.ts';
import { changedProofFiles, type Proof, proofFailure } from '../candidates/judging/proof.ts';
import { authorsOf, importRef, readVotes } from '../candidates/judging/subject.ts';
import { syntaxProblem } from '../candidates/judging/syntax.ts';
import { analysisPrompt, pickPrompt, reviewPrompt, synthesisTask, validationPrompt } from '../domain/fusion/prompts.ts';
import { Analysis, pickAmong, Validation } from '../domain/fusion/replies.ts';
import { garbledDissent, noVote, Vote } from '../domain/quorum/votes.ts';
import { PawlError } from '../domain/reasons.ts';
import type { Services } from '../platform/runs/run.ts';
import { readScript } from '../targets/site/journey.ts';

type Ask = { run: string; agent: string; task: string };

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

export const createJudgingActivities = ({ openRun }: Services) => ({
  async checkSyntax({ run, base, commit }: { run: string; base: string; commit: string }) {
    return syntaxProblem(await openRun(run), base, commit);
  },

  /** The reply's `winner` is a place in `drafts`. */
  async pickDraft({ run: id, agent, task, drafts: spans, unpadded }: Ask & { drafts: Span[]; unpadded: boolean }) {
    const run = await openRun(id);
    const { drafts, whole } = await showDrafts(run, spans, { unpadded });
    const labels = labelsOf(drafts);
    const question = {
      prompt: pickPrompt(task, drafts),
      env: { PAWL_LABELS: labels.join(',') },
      reply: pickAmong(labels),
    };
    const answer = await consult(run, agent, { role: 'judge', ...question });
    return mapReply(answer, (pick) => ({ ...asSeen(pick, whole), winner: labels.indexOf(pick.winner) }));
  },

  /** The reply includes the task for the writer. */
  async analyseDrafts({ run: id, agent, task, drafts: spans }: Ask & { drafts: Span[] }) {
    const run = await openRun(id);
    const { drafts, whole } = await showDrafts(run, spans);
    const question = {
      prompt: analysisPrompt(task, drafts),
      env: { PAWL_LABELS: labelsOf(drafts).join(',') },
      reply: Analysis,
    };
    const answer = await consult(run, agent, { role: 'judge', ...question });
    return mapReply(answer, (analysis) => {
      const { confidence, reason } = asSeen(analysis, whole);
      return { confidence, reason, task: synthesisTask(task, drafts, analysis) };
    });
  },

  async validateChange({ run: id, agent, task, change }: Ask & { change: Span }) {
    const run = await openRun(id);
    const { text, whole } = await showChange(run, change);
    const question = { prompt: validationPrompt(task, text), reply: Validation, about: change };
    return mapReply(await consult(run, agent, { role: 'validator', ...question }), (reply) => asSeen(reply, whole));
  },

  /** Refuses a journey that could not be run, before any agent is paid. */
  async checkJourney({ run: id, journey }: { run: string; journey: string }) {
    const run = await openRun(id);
    await readScript(run, journey, 'fusion.live');
    if (!run.config.fitness.lighthouse)
      throw new PawlError(
        'bad-config',
        'fusion.live: a journey needs fitness.lighthouse, which says how to serve the site.',
      );
  },

  async runProof({ run: id, commit, proof }: { run: string; commit: string; proof: Proof }) {
    const run = await openRun(id);
    return { changed: await changedProofFiles(run, commit, proof), failure: await proofFailure(run, commit, proof) };
  },

  async castVote({
    run: id,
    agent,
    task,
    lens,
    change,
  }: Omit<Ask, 'task'> & { task?: string; lens: string; change: Span }) {
    const run = await openRun(id);
    const { text, whole } = await showChange(run, change);
    const question = { prompt: reviewPrompt(lens, task, text), env: { PAWL_LENS: lens }, reply: Vote, about: change };
    return mapReply(await consult(run, agent, { role: 'reviewer', salvage: garbledDissent, ...question }), (vote) =>
      whole || vote.verdict !== 'accept'
        ? checkVote(run, change.commit, vote)
        : noVote(`It accepted a change that it saw only in part. ${TOO_LONG}`),
    );
  },

  async importRef({ run, ref }: { run: string; ref: string }) {
    return importRef(await openRun(run), ref);
  },

  /** Checks the votes of a file against the starting commit. */
  async checkVotes({ run: id, file }: { run: string; file: string }) {
    const run = await openRun(id);
    return { votes: await checkEntries(run, await readVotes(run, file)), authors: await authorsOf(run, run.start) };
  },
});
