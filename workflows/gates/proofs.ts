import type { FusionStep } from '../../domain/fusion/result.ts';
import { familyOf } from '../../domain/quorum/models.ts';
import { identityOf, otherThan, whyNoAnswer } from '../judging/eligible.ts';
import { agentWork, lightWork } from '../steps/activities.ts';
import { askRole } from '../steps/roles.ts';
import type { RunState } from '../steps/run.ts';
import { type Gate, type GateResult, PASSED, type Submission } from './gate.ts';

type Finding = Omit<FusionStep, 'step'>;

const doubtful = (message: string): Finding => ({ result: 'doubtful', message });

async function prove(run: RunState, commit: string, proof: 'test' | 'live') {
  await run.steering.unpaused();
  return agentWork(run, `${commit === run.start ? 'HEAD' : 'The winner'}: ${proof}`).runProof({
    run: run.id,
    commit,
    proof,
  });
}

/** Looks at the proofs before any agent is paid. Resolves to whether there is a test that fails at the start. */
export async function testFailsBefore(run: RunState): Promise<boolean> {
  const { test, live } = run.config.fusion;
  if (typeof live === 'object') await lightWork(run, 'Read the journey').checkJourney({ run: run.id, ...live });
  if (!test) return false;
  const { failure } = await prove(run, run.start, 'test');
  if (!failure) run.journal.note('notice', `\`${test}\` passes before any change, so it can prove none.`);
  return Boolean(failure);
}

/** Validators of another family than the builder's come first; otherwise the order is the config's. */
async function validate(run: RunState, task: string, { change, authors }: Submission): Promise<Finding> {
  const family = (agent: string) => familyOf(identityOf(run, agent));
  const [builder = ''] = authors;
  const isKin = (agent: string) => Number(family(agent) !== undefined && family(agent) === family(builder));
  const validators = otherThan(run, 'validator', authors).sort((a, b) => isKin(a) - isKin(b));
  const answer = await askRole(run, validators, (agent) =>
    agentWork(run, `${agent} validates`).validateChange({ run: run.id, agent, task, change }),
  );
  if (answer.status !== 'answered') return doubtful(whyNoAnswer('validator', answer));
  const { agent, reply } = answer;
  const who = isKin(agent) ? `${agent} (of the builder's own family)` : agent;
  if (reply.confidence === 'low') return doubtful(`${who}, with low confidence: ${reply.reason}`);
  return { result: reply.ok ? 'passed' : 'failed', message: `${who}: ${reply.reason}` };
}

async function proofFinding(run: RunState, commit: string, proof: 'test' | 'live', passed: Finding): Promise<Finding> {
  if (!run.config.fusion[proof])
    return doubtful(`Unproven: there is no ${proof} proof; set fusion.${proof} or --${proof}.`);
  const { failure, changed } = await prove(run, commit, proof);
  if (failure) return { result: 'failed', message: failure };
  return changed.length > 0 ? doubtful(`Unproven: the change edits its own proof, in ${changed.join(', ')}.`) : passed;
}

/** Validation, the test and the live proof, in that order, up to the first that fails. */
async function takeSteps(
  run: RunState,
  task: string,
  winner: Submission,
  failedBefore: boolean,
): Promise<FusionStep[]> {
  const { commit } = winner.change;
  const tested: Finding = failedBefore
    ? { result: 'passed', message: 'The test failed before the change and passes after it.' }
    : doubtful('Unproven: the test also passed before the change.');
  const steps = [
    ['validation', () => validate(run, task, winner)],
    ['test', () => proofFinding(run, commit, 'test', tested)],
    ['live', () => proofFinding(run, commit, 'live', { result: 'passed', message: 'The live proof passes.' })],
  ] as const;
  const taken: FusionStep[] = [];
  for (const [step, take] of steps) {
    const done = { step, ...(await take()) };
    taken.push(done);
    if (done.result === 'failed') break;
  }
  return taken;
}

function resultOf(steps: FusionStep[]): GateResult {
  const saying = (wanted: FusionStep['result']) =>
    steps.flatMap(({ step, result, message }) => (result === wanted ? `${step}: ${message}` : [])).join('\n');
  if (saying('failed')) return { status: 'failed', reason: { code: 'check-failed', message: saying('failed') } };
  if (saying('doubtful')) return { status: 'doubtful', reason: { code: 'unproven', message: saying('doubtful') } };
  return { status: 'passed', reason: { code: 'selected', message: 'It is chosen, validated and proven.' } };
}

export const proofs: Gate = {
  stage: 'verdict',
  async check(run, winner) {
    const { aim } = winner;
    if (aim.kind !== 'task') return PASSED;
    const steps = [aim.judged, ...(await takeSteps(run, aim.task, winner, aim.testFailedBefore))];
    run.journal.found({ hurdles: steps });
    return resultOf(steps);
  },
};
