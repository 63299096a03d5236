// `npm run chaos`: plays every workflow while faults strike at seeded points, until enough of them have struck.
import { parseArgs } from 'node:util';
import pLimit from 'p-limit';
import { judge, referenceOf, trialOf } from './campaign.ts';
import { SCENARIOS } from './scenarios.ts';

const { values: options } = parseArgs({
  options: {
    faults: { type: 'string', default: '200' },
    seed: { type: 'string', default: '1' },
    scenario: { type: 'string', multiple: true, default: Object.keys(SCENARIOS) },
    /** Runs only the trial of this number, and prints its log. */
    trial: { type: 'string' },
    /** Trials mostly wait for a timeout, so more than one a core fit. */
    parallel: { type: 'string', default: '5' },
  },
});
const [wanted, seed, parallel] = [options.faults, options.seed, options.parallel].map(Number);
const unknown = options.scenario.find((name) => !Object.hasOwn(SCENARIOS, name));
if (unknown) throw new Error(`There is no scenario "${unknown}". There are: ${Object.keys(SCENARIOS).join(', ')}.`);

const referenceOfEach = new Map();
const limit = pLimit(2);
const total = { trials: 0, failed: 0, cutOff: 0, failures: 0, struck: [] };

async function play(number) {
  const scenario = options.scenario[number % options.scenario.length];
  if (!referenceOfEach.has(scenario)) referenceOfEach.set(scenario, limit(referenceOf, scenario));
  const reference = await referenceOfEach.get(scenario);
  const trial = trialOf(scenario, seed * 100_003 + number, reference);
  const { log, struck, cutOff, failures, problems } = await judge(trial, reference);
  total.trials++;
  total.failed += Number(problems.length > 0);
  total.cutOff += cutOff;
  total.failures += failures;
  total.struck.push(...struck);
  const kinds = struck.map(({ kind }) => kind).join(', ');
  console.log(`${problems.length > 0 ? 'FAILED' : 'ok'} ${number} ${scenario}: ${kinds || 'no fault struck'}`);
  if (problems.length > 0 || options.trial) console.log([JSON.stringify(trial), log, ...problems].join('\n'));
}

let next = 0;
async function lane() {
  while (total.struck.length < wanted && total.failed < 10) await play(next++);
}
await (options.trial ? play(Number(options.trial)) : Promise.all(Array.from({ length: parallel }, lane)));

console.log('\n| Fault | Struck |\n|---|---|');
for (const [kind, faults] of Map.groupBy(total.struck, ({ kind }) => kind))
  console.log(`| ${kind} | ${faults.length} |`);
console.log(
  `\nSeed ${seed}: ${total.struck.length} faults in ${total.trials} trials, of which ${total.failed} failed.`,
);
console.log(`Commands that failed with a message, and were typed again or resumed: ${total.failures}.`);
console.log(`Answers lost to a kill as they were handed over, and asked for again: ${total.cutOff}.`);
if (total.failed > 0) process.exitCode = 1;
