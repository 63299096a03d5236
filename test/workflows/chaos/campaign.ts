import { isDeepStrictEqual } from 'node:util';
import { seeded } from '../../support/simulation.ts';
import { isolate } from './isolate.ts';
import { SCENARIOS } from './scenarios.ts';

/** Fewer than a step's six attempts; and of these two kinds, no more than an agent's two retries. */
const FAULTS_A_TRIAL = 4;
const AT_THE_AGENT = ['agent', 'model'];

/** From an agent's last word until its answer is stored, on a busy machine. Nothing can save it from a kill in between. */
const HANDOVER_MS = 3000;
const KILLS = ['worker', 'answered', 'machine', 'agent'];

/** A scenario's faults, their points and its set-up, all from the seed. */
export function trialOf(scenario, seed, reference) {
  const random = seeded(seed);
  const faults = [];
  while (faults.length < FAULTS_A_TRIAL) {
    const kinds = SCENARIOS[scenario].faults;
    const kind = kinds[Math.floor(random() * kinds.length)];
    const isAtAgent = AT_THE_AGENT.includes(kind);
    if (isAtAgent && faults.filter((fault) => AT_THE_AGENT.includes(fault.kind)).length === 2) continue;
    // What needs an agent or a browser to hit waits for one, and late in a scenario none would come.
    const point = Math.floor(
      random() * reference.points * (isAtAgent || ['answered', 'browser'].includes(kind) ? 0.5 : 1),
    );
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

/**
 * Sorts out the calls that an undisturbed run does not make. One is excused only if a kill came within moments of its
 * first answer, and found that answer not yet in the store.
 */
function extraCalls({ calls, struck }, reference) {
  const kills = struck.filter(({ kind, unstored }) => KILLS.includes(kind) && unstored > 0);
  // A hand-over stands still while the machine sleeps, or the store is full.
  const stops = struck.filter(({ kind }) => ['sleep', 'disk'].includes(kind));
  const clock = (time) => stops.reduce((rest, { at, until }) => rest - Math.max(0, Math.min(time, until) - at), time);
  const isCutOff = (call) => kills.some(({ at }) => clock(at) - clock(call.at) < HANDOVER_MS && call.at < at + 200);
  const extra = { cutOff: 0, twice: [] };
  for (const [name, made] of Map.groupBy(calls, (call) => call.name)) {
    const surplus = Math.max(0, made.length - reference.calls.filter((call) => call.name === name).length);
    const allowed = Math.max(0, ...kills.map(({ unstored }) => unstored)) - extra.cutOff;
    const cutOff = Math.min(surplus, made.filter(isCutOff).length, allowed);
    extra.cutOff += cutOff;
    if (surplus > cutOff) extra.twice.push(`${name} was paid ${surplus - cutOff} more times`);
  }
  return extra;
}

/** Runs a trial, and holds what came of it against the undisturbed run. */
export async function judge(trial, reference) {
  const outcome = await isolate(trial);
  const { log, result, struck, failures, leftovers } = outcome;
  if (outcome.broken) return { log, struck: [], cutOff: 0, failures: 0, problems: ['It did not come to an end.'] };
  const { cutOff, twice } = extraCalls(outcome, reference);
  const differences = Object.entries(reference.result)
    .filter(([part, expected]) => !isDeepStrictEqual(result[part], expected))
    .map(([part, expected]) => `${part}: ${JSON.stringify(result[part])}\n  in place of ${JSON.stringify(expected)}`);
  return {
    log,
    struck,
    cutOff,
    failures,
    problems: [...differences, ...twice, ...leftovers.map((left) => `Left over: ${left}`)],
  };
}
