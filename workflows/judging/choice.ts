import { labelAt, ordersOf } from '../../domain/fusion/blind.ts';
import type { Fusion, FusionStep } from '../../domain/fusion/result.ts';
import { agentWork } from '../steps/activities.ts';
import { askRole } from '../steps/roles.ts';
import type { RunState } from '../steps/run.ts';
import { otherThan, whyNoAnswer } from './eligible.ts';
import type { Draft, Panel } from './panel.ts';

interface Choice {
  winner: Draft;
  mode: Fusion['mode'];
  judged: FusionStep;
}

/** A choice, or why there is none. */
type Outcome = Choice | { winner?: undefined; why: string };

const spansOf = (drafts: Draft[]) => drafts.map(({ change: { base, commit } }) => ({ base, commit }));

type Opinion = { confidence: string; reason: string };

/** A judge's reason speaks of labels, so it comes with their meaning. */
function judged(agent: string, { confidence, reason }: Opinion, order: Draft[]): FusionStep {
  const sure = confidence === 'high';
  const legend = order.map(({ authors }, place) => `${labelAt(place)} is by ${authors[0]}`).join(', ');
  return {
    step: 'judge',
    result: sure ? 'passed' : 'doubtful',
    message: `${agent}${sure ? '' : ', with low confidence'}: ${reason} (${legend})`,
  };
}

/** The judge picks twice, the second time in another order and without padding. Only a pick that holds counts. */
async function select(run: RunState, task: string, drafts: Draft[]): Promise<Outcome> {
  let judges = run.config.roles.judge;
  let choice: Choice | undefined;
  for (const order of ordersOf(drafts, Math.random)) {
    const showing = { run: run.id, task, drafts: spansOf(order), unpadded: choice !== undefined };
    const answer = await askRole(run, judges, (agent) =>
      agentWork(run, `${agent} judges`).pickDraft({ ...showing, agent }),
    );
    if (answer.status !== 'answered') return { why: whyNoAnswer('judge', answer) };
    const { agent, reply } = answer;
    const winner = order[reply.winner] as Draft;
    if (choice && choice.winner !== winner)
      return { why: `Low confidence: the pick of ${agent} flipped when the drafts were shown in another order.` };
    if (choice?.judged.result !== 'doubtful') choice = { winner, mode: 'select', judged: judged(agent, reply, order) };
    judges = judges.slice(judges.indexOf(agent));
  }
  return choice as Choice;
}

async function synthesize(panel: Panel, task: string, drafts: Draft[]): Promise<Outcome> {
  const { run } = panel;
  if (run.config.roles.writer.length === 0) return { why: whyNoAnswer('writer', { status: 'exhausted' }) };
  if (panel.outOfBudget()) return { why: 'The budget is spent.' };
  const [order = []] = ordersOf(drafts, Math.random);
  const analysis = await askRole(run, run.config.roles.judge, (agent) =>
    agentWork(run, `${agent} compares the drafts`).analyseDrafts({ run: run.id, agent, task, drafts: spansOf(order) }),
  );
  if (analysis.status !== 'answered') return { why: whyNoAnswer('judge', analysis) };
  const { agent, reply } = analysis;
  const writers = otherThan(run, 'writer', [agent]);
  if (writers.length === 0) return { why: 'There is no writer other than the judge.' };
  const written = await panel.draft({ agents: writers, role: 'writer', brief: { ...panel.brief, task: reply.task } });
  if (!('change' in written)) return { why: `The synthesis failed. ${written.message}` };
  const authors = [...written.authors, ...drafts.flatMap((draft) => draft.authors)];
  return { winner: { ...written, authors }, mode: 'synthesize', judged: judged(agent, reply, order) };
}

/** Makes one change of the drafts, and closes the others. Without a judge's word nothing wins, not even a lone draft. */
export async function choose(panel: Panel, task: string, drafts: Draft[]): Promise<Outcome> {
  const { run } = panel;
  const synthesis = run.config.fusion.mode === 'synthesize' ? await synthesize(panel, task, drafts) : undefined;
  if (synthesis && !synthesis.winner) run.journal.note('fallback', `Falling back to selection. ${synthesis.why}`);
  const outcome = synthesis?.winner ? synthesis : await select(run, task, drafts);
  if (!outcome.winner) return outcome;
  const message = outcome.mode === 'select' ? 'The judge chose another draft.' : 'It went into the synthesis.';
  for (const loser of drafts.filter((draft) => draft !== outcome.winner))
    panel.recorder.close(loser.attempt, { verdict: 'discarded', reason: { code: 'outranked', message } });
  return outcome;
}
