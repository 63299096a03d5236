import { FitnessConfig, metricsOf } from '../../config/fitness.ts';
import { type Found, GEOMEAN, PROCESS } from '../../domain/measurement/command.ts';
import { judge } from '../../domain/measurement/rule.ts';
import type { Plan, Sample, SampleRequest, Values } from '../../domain/measurement/samples.ts';
import { survey } from '../../domain/measurement/surveys.ts';
import unpaced from './fixtures/lighthouse-noise.json' with { type: 'json' };
import paced from './fixtures/paced-noise.json' with { type: 'json' };

type Random = () => number;

/** Answers each request as a machine would. */
export type World = (request: SampleRequest) => Values;

/** Uniform in (0, 1): a Weyl sequence through MurmurHash3's finaliser. */
export function seeded(seed: number): Random {
  let state = Math.imul(seed, 0x2c1b3c6d);
  return () => {
    state = (state + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return (((bits ^ (bits >>> 16)) >>> 0) + 0.5) / 2 ** 32;
  };
}

/** Box and Muller's transform. */
export const normal = (random: Random) => Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());

/** Student's t with two degrees of freedom, whose variance is infinite. */
const heavy = (random: Random) => normal(random) / Math.sqrt(-Math.log(random()));

/**
 * Every metric has noise of its own, the worst case for a rule that looks at all of them. A draw of 1 is the
 * recording's σ.
 */
const synthetic = (draw: () => number): Values => ({
  performance: Math.round(70 - 3.8 * draw()),
  fcpMs: 4000 + 310 * draw(),
  lcpMs: 4500 + 430 * draw(),
  tbtMs: Math.max(0, 300 + 75 * draw()),
  cls: Math.max(0, 0.01 + 0.001 * draw()),
  speedIndexMs: 4000 + 310 * draw(),
});

const drawn =
  ({ samples }: { samples: Values[] }) =>
  (random: Random) =>
  () =>
    samples[Math.floor(random() * samples.length)] as Values;

const inOrder =
  ({ samples }: { samples: Values[] }) =>
  (random: Random) => {
    let index = Math.floor(random() * samples.length);
    return () => samples[index++ % samples.length] as Values;
  };

/** Each makes the timings of one machine, a sample at a time. `recorded` is from a busy one, without pacing. */
export const NOISES = {
  paced: drawn(paced),
  'paced, in order': inOrder(paced),
  recorded: drawn(unpaced),
  'recorded, in order': inOrder(unpaced),
  normal: (random) => () => synthetic(() => normal(random)),
  'heavy-tailed': (random) => () => synthetic(() => heavy(random)),
  /** A random walk of 0.3 σ a sample, on a trend of up to 0.1 σ a sample. */
  drifting: (random) => {
    const trend = 0.2 * random() - 0.1;
    let level = 0;
    return () => {
      level += trend + 0.3 * normal(random);
      return synthetic(() => level + normal(random));
    };
  },
} satisfies Record<string, (random: Random) => () => Values>;

const CONTENT = { bytes: 1_000_000 };
const RESPONSE = { inpMs: 80 };
const CATEGORIES = { accessibility: 90, 'best-practices': 96, seo: 91 };

/** A site whose candidate adds `effect` to the metrics of its home page, and leaves other pages alone. */
export const site =
  (timings: () => Values, effect: Values = {}): World =>
  ({ side, source, depth }) => {
    const values: Values =
      depth === 'input' ? RESPONSE : { ...timings(), ...CONTENT, ...(depth === 'full' && CATEGORIES) };
    if (side === 'before' || source !== '/') return values;
    return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, value + (effect[name] ?? 0)]));
  };

export function play<Result>(plan: Plan<Result>, world: World) {
  const samples: Sample[] = [];
  for (let step = plan.next(); ; ) {
    if (step.done) return { result: step.value, samples };
    const values = world(step.value);
    samples.push({ ...step.value, values });
    step = plan.next(values);
  }
}

/** The real rule on the real config: a baseline as `evolve` takes it, or none, and then one candidate. */
export function simulator(fitness: unknown, { baseline = true, found }: { baseline?: boolean; found?: Found[] } = {}) {
  const config = FitnessConfig.parse(fitness);
  // No simulated world has a process to meter.
  const metered: string[] = Object.values(PROCESS);
  const metrics = metricsOf(config, found).filter(({ metric }) => !metered.includes(metric));
  const setup = { metrics, maxPairs: config.samples.confirm };
  return (world: World) => {
    const stored = baseline ? play(survey({ ...setup, samples: config.samples.baseline }), world).samples : [];
    const trial = { ...setup, stored };
    const { result, samples } = play(judge(trial), world);
    return { ...result, samples, trial };
  };
}

/**
 * A suite of cases, on a machine whose samples each run at a speed of their own. `noise` is each case's σ as a share,
 * and `effect` gives the factor by which the candidate changes a case's time.
 */
export function suite(cases: number, noise: number, effect: (index: number) => number = () => 1) {
  const names = Array.from({ length: cases }, (_, index) => `case ${index}`);
  const found = [GEOMEAN, ...names].map((name): Found => ({ name, goal: 'min', isCase: name !== GEOMEAN }));
  const simulate = simulator({ command: { run: 'bench' } }, { found, baseline: false });
  return (random: Random) =>
    simulate(({ side }) => {
      const machine = (noise / 2) * normal(random);
      const logs = names.map(
        (_, index) => machine + noise * normal(random) + (side === 'after' ? Math.log(effect(index)) : 0),
      );
      const mean = logs.reduce((total, log) => total + log) / cases;
      return Object.fromEntries([mean, ...logs].map((log, index) => [found[index]?.name, 100 * Math.exp(log)]));
    });
}

export const pages = (count: number) => ({
  lighthouse: { serve: '.', pages: Array.from({ length: count }, (_, index) => (index ? `/${index}.html` : '/')) },
});

/** How often a rule keeps the candidate, and the samples that it spends, over seeded trials. */
export function rates(trials: number, once: (random: Random) => { keep: boolean; samples: Pick<Sample, 'depth'>[] }) {
  const sums = { kept: 0, samples: 0, full: 0 };
  for (let seed = 1; seed <= trials; seed++) {
    const { keep, samples } = once(seeded(seed));
    sums.kept += Number(keep);
    sums.samples += samples.length;
    sums.full += samples.filter(({ depth }) => depth === 'full').length;
  }
  return { kept: sums.kept / trials, samples: sums.samples / trials, full: sums.full / trials };
}
