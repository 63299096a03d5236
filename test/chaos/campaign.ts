import { isDeepStrictEqual } from 'node:util';
import { seeded } from '../../bench/support/simulation.ts';
import { isolate } from './isolate.ts';
import { SCENARIOS } from './scenarios.ts';

/** Fewer than a step's six attempts; and of these two kinds, no more than an agent's two retries. */
const FAULTS_A_TRIAL = 4;
const AT_THE_AGENT = ['agent', 'model'];

/** From an agent's last word until pawl has noted it. A kill in between loses the answer, and nothing can prevent that. */
const HANDOVER_MS = 1000;
const KILLS = ['worker', 'machine', 'agent'];

/** A scenario's faults, their points and its set-up, all from the seed. */
export function trialOf(scenario, seed, reference) {
  const random = seeded(seed);
  const faults = [];
  while (faults.length < FAULTS_A_TRIAL) {
    const kinds = SCENARIOS[scenario].faults;
    const kind = kinds[Math.floor(random() * kinds.length)];
    const isAtAgent = AT_THE_AGENT.includes(kind);
    if (isAtAgent && faults.filter((fault) => AT_THE_AGENT.includes(fault.kind)).length === 2) continue;
    // Agents work in the first half of a scenario.
    const point = Math.floor(random() * reference.points * (isAtAgent ? 0.4 : 1));
    faults.push({ kind, point, delayMs: Math.floor(random() * 100), chance: random() });
  }
  return { scenario, standing: random() < 0.5, wholeDisk: random() < 0.5, faults };
}

/** What a scenario gives when nothing disturbs it. */
export async function referenceOf(scenario) {
  const reference = await isolate({ scenario, standing: true, faults: [] });
  const sound =
    !reference.broken &&
    reference.leftovers.length === 0 &&
    String(reference.result.runs).includes(SCENARIOS[scenario].gives);
  if (sound) return reference;
  throw new Error(
    `The scenario ${scenario} fails undisturbed: ${JSON.stringify({ ...reference, log: undefined })}\n${reference.log}`,
  );
}

/** Sorts out the calls that an undisturbed run does not make. */
function extraCalls({ calls, struck }, reference) {
  const isCutOff = ({ at }) =>
    struck.some((fault) => KILLS.includes(fault.kind) && Math.abs(fault.at - at) < HANDOVER_MS);
  const extra = { cutOff: 0, twice: [] };
  for (const [name, made] of Map.groupBy(calls, (call) => call.name)) {
    const surplus = Math.max(0, made.length - reference.calls.filter((call) => call.name === name).length);
    const cutOff = Math.min(surplus, made.filter(isCutOff).length);
    extra.cutOff += cutOff;
    if (surplus > cutOff) extra.twice.push(`${name} was paid ${surplus - cutOff} more times`);
  }
  return extra;
}

/** Runs a trial, and holds what came of it against the undisturbed run. */
export async function judge(trial, reference) {
  const outcome = await isolate(trial);
  const { log, result, struck, leftovers } = outcome;
  if (outcome.broken) return { log, struck: [], cutOff: 0, problems: ['It did not come to an end.'] };
  const { cutOff, twice } = extraCalls(outcome, reference);
  const differences = Object.entries(reference.result)
    .filter(([part, expected]) => !isDeepStrictEqual(result[part], expected))
    .map(([part, expected]) => `${part}: ${JSON.stringify(result[part])}\n  in place of ${JSON.stringify(expected)}`);
  return {
    log,
    struck,
    cutOff,
    problems: [...differences, ...twice, ...leftovers.map((left) => `Left over: ${left}`)],
  };
}
