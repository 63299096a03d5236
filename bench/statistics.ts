/**
 * How often the rule keeps a candidate whose true effect is known, beside four simpler rules. `node bench/statistics.ts
 * [trials]`
 */
import type { Values } from '../domain/measurement/samples.ts';
import { median, range } from '../domain/measurement/statistics.ts';
import { NOISES, pages, rates, simulator, site, type World } from '../test/support/simulation.ts';

const TRIALS = Number(process.argv[2] ?? 10_000);
if (!Number.isInteger(TRIALS) || TRIALS < 1) throw new Error(`"${process.argv[2]}" is not a number of trials.`);

const deviation = (values: number[]) => median(values.map((value) => Math.abs(value - median(values))));

/** Each keeps a candidate if the median of one score rises by more than its tolerance and none falls by more. */
const SIMPLE_RULES = [
  { name: 'One run each', runs: 1, tolerance: () => 0 },
  { name: 'Median of 3, over 1', runs: 3, tolerance: () => 1 },
  { name: 'Median of 5, over the MAD', runs: 5, tolerance: (before: number[]) => Math.max(1, deviation(before)) },
  { name: 'Median of 5, over the range', runs: 5, tolerance: (before: number[]) => Math.max(1, range(before)) },
];

function simpleVerdict({ runs, tolerance }: (typeof SIMPLE_RULES)[number], sources: string[], world: World) {
  const moves = sources.flatMap((source) => {
    const collect = (side: 'before' | 'after') =>
      Array.from({ length: runs }, () => world({ side, source, depth: 'full', stage: 'screen' }));
    const [before, after] = [collect('before'), collect('after')];
    return ['performance', 'accessibility'].map((score) => {
      const scores = (samples: Values[]) => samples.map((values) => values[score] ?? Number.NaN);
      const change = median(scores(after)) - median(scores(before));
      return Math.abs(change) > tolerance(scores(before)) ? Math.sign(change) : 0;
    });
  });
  return { keep: moves.includes(1) && !moves.includes(-1), samples: [] };
}

interface Row {
  candidate: string;
  noise: keyof typeof NOISES;
  pages?: number;
  effect?: Values;
  atMost?: number;
  atLeast?: number;
}

const ROWS: Row[] = [
  ...[1, 3].flatMap((pages) =>
    (Object.keys(NOISES) as Row['noise'][]).map((noise) => ({ candidate: 'No change', noise, pages, atMost: 1 })),
  ),
  { candidate: 'Performance +2', noise: 'paced', effect: { performance: 2 }, atLeast: 90 },
  { candidate: 'Performance +2', noise: 'paced, in order', effect: { performance: 2 }, atLeast: 90 },
  { candidate: 'Performance +5', noise: 'recorded', effect: { performance: 5 }, atLeast: 80 },
  { candidate: 'Performance +5 on one page', noise: 'recorded', pages: 3, effect: { performance: 5 } },
  { candidate: 'Performance +5', noise: 'normal', effect: { performance: 5 } },
  { candidate: 'Performance +10', noise: 'recorded', effect: { performance: 10 } },
  { candidate: 'Performance +10, 20% smaller', noise: 'recorded', effect: { performance: 10, bytes: -200_000 } },
  { candidate: 'Performance −10', noise: 'recorded', effect: { performance: -10 } },
  {
    candidate: 'Accessibility +3, performance −5',
    noise: 'recorded',
    effect: { accessibility: 3, performance: -5 },
    atMost: 5,
  },
  { candidate: 'Accessibility +3, performance −5', noise: 'normal', effect: { accessibility: 3, performance: -5 } },
  { candidate: 'Accessibility +3', noise: 'recorded', effect: { accessibility: 3 }, atLeast: 80 },
];

const percent = (share: number) => `${(100 * share).toFixed(share < 0.1 ? 2 : 1)}%`;
const print = (cells: (string | number)[]) => console.log(`| ${cells.join(' | ')} |`);

console.log(`Share of candidates kept, in ${TRIALS} seeded trials a row. Samples are pawl's mean for a verdict.\n`);
const head = ['Candidate', 'Noise', 'Pages', 'Target', 'pawl', 'Samples', ...SIMPLE_RULES.map(({ name }) => name)];
print(head);
print(head.map(() => '---'));
for (const { candidate, noise, pages: count = 1, effect, atMost, atLeast } of ROWS) {
  const fitness = pages(count);
  const simulate = simulator(fitness);
  const over = (decide: (world: World) => ReturnType<Parameters<typeof rates>[1]>) =>
    rates(TRIALS, (random) => decide(site(NOISES[noise](random), effect)));
  const { kept, samples } = over(simulate);
  const simple = SIMPLE_RULES.map((rule) => over((world) => simpleVerdict(rule, fitness.lighthouse.pages, world)).kept);
  const target = (atMost && `at most ${atMost}%`) || (atLeast && `at least ${atLeast}%`) || '';
  const met = 100 * kept <= (atMost ?? 100) && 100 * kept >= (atLeast ?? 0);
  if (!met) process.exitCode = 1;
  print([
    candidate,
    noise,
    count,
    target,
    `**${percent(kept)}**${met ? '' : ' (missed)'}`,
    samples.toFixed(1),
    ...simple.map(percent),
  ]);
}
