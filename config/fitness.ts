import { z } from 'zod';
import { type Found, HARNESS_MEMORY, PROCESS } from '../domain/measurement/command.ts';
import { COMMAND } from '../domain/measurement/describe.ts';
import { type Allowance, type Metric, ROLES } from '../domain/measurement/metrics.ts';
import { siteKeys } from './lighthouse.ts';
import { command, duration, globOf, listOf } from './values.ts';

const atLeast = (absolute: number, percent = 0): Allowance => ({ absolute, relative: percent / 100 });

const NO_ALLOWANCE = 'expected a number of at least 0, or a percentage such as 2%';

const allowance = z
  .union([z.number().nonnegative(NO_ALLOWANCE), z.string().regex(/^\d+(\.\d+)? ?%$/, NO_ALLOWANCE)], NO_ALLOWANCE)
  .transform((amount) => (typeof amount === 'number' ? atLeast(amount) : atLeast(0, Number.parseFloat(amount))));

const treatment = {
  role: z.enum(ROLES).optional().describe('A goal can earn a keep, a guard can only veto, a report does neither'),
  tolerance: allowance.optional().describe('A gain must be larger than this'),
  margin: allowance.optional().describe('The loss that is accepted; by default the tolerance'),
};
const Treatment = z.strictObject(treatment);

type Defaults = Omit<Metric, 'source' | 'metric'>;

const score = { goal: 'max', role: 'goal', tolerance: atLeast(1), margin: atLeast(1) } as const;
const category: Defaults = { ...score, nature: 'content', depth: 'full' };
const timing = { goal: 'min', role: 'goal', nature: 'timed', depth: 'fast' } as const;
const paint: Defaults = { ...timing, tolerance: atLeast(100, 5), margin: atLeast(250, 10) };

/**
 * The raw metrics let a page improve where its score cannot move. Their margins are wide because good changes trade
 * them: deferred scripts move work into the blocking time, inlined styles add bytes. The performance score weighs that
 * trade.
 */
const PAGE_METRICS = {
  performance: { ...score, nature: 'timed', depth: 'fast', widestMargin: 5 },
  accessibility: category,
  'best-practices': category,
  seo: category,
  lcpMs: paint,
  tbtMs: { ...timing, tolerance: atLeast(100, 10), margin: atLeast(300, 50) },
  cls: { ...timing, tolerance: atLeast(0.02), margin: atLeast(0.05) },
  bytes: { ...timing, nature: 'content', tolerance: atLeast(1000, 0.5), margin: atLeast(25_000, 10) },
  inpMs: { ...timing, role: 'guard', depth: 'input', tolerance: atLeast(50, 10), margin: atLeast(100, 25) },
  fcpMs: { ...paint, role: 'report' },
  speedIndexMs: { ...paint, role: 'report' },
} satisfies Record<string, Defaults>;

const PageMetric = z.enum(Object.keys(PAGE_METRICS) as (keyof typeof PAGE_METRICS)[]);

const COMMAND_METRIC = {
  role: 'goal',
  nature: 'unknown',
  depth: 'fast',
  tolerance: atLeast(0, 1),
  margin: atLeast(0, 1),
} as const;

/** Code that a change has not touched moves by some percent too, with what is compiled and placed beside it. */
const CASE = { ...COMMAND_METRIC, role: 'guard', tolerance: atLeast(0, 10), margin: atLeast(0, 10) } as const;

const usage = { ...COMMAND_METRIC, goal: 'min', role: 'report', unit: 'ms' } as const;
const processTime: Defaults = { ...usage, tolerance: atLeast(10, 2), margin: atLeast(50, 10) };
/** A garbage collector sizes its heap in steps of tens of megabytes. */
const heapSteps = atLeast(50, 25);

const PROCESS_METRICS = {
  wallMs: processTime,
  cpuMs: processTime,
  peakMemoryMb: {
    ...usage,
    role: 'guard',
    unit: 'MB',
    tolerance: heapSteps,
    margin: heapSteps,
    excusedBy: HARNESS_MEMORY,
  },
} satisfies Record<keyof typeof PROCESS, Defaults>;

const ProcessMetric = z.enum(Object.keys(PROCESS_METRICS) as (keyof typeof PROCESS_METRICS)[]);

const HARNESSES = [
  'vitest',
  'tinybench',
  'benchmark.js',
  'mitata',
  'hyperfine',
  'pytest-benchmark',
  'go',
  'criterion',
] as const;
export type Harness = (typeof HARNESSES)[number];

export const MOST_COMMAND_METRICS = 50;

const Signals = z.strictObject({
  lighthouse: z
    .strictObject({
      ...siteKeys,
      metrics: z.partialRecord(PageMetric, Treatment).default({}),
      timeout: duration.prefault('90s').describe('For one sample'),
    })
    .refine(({ serve, start }) => (serve === undefined) !== (start === undefined), 'needs either `serve` or `start`')
    .refine(({ start, fallback }) => start === undefined || fallback === undefined, {
      path: ['fallback'],
      error: 'applies only to `serve`; a server that `start` runs answers its own routes',
    })
    .optional(),
  command: z
    .strictObject({
      run: command.describe("The benchmark: a harness's, or one that prints a JSON object or METRIC name=value lines"),
      format: z
        .enum([...HARNESSES, 'json', 'none'])
        .optional()
        .describe('How it prints its results; detected by default. With `none`, its wall time is the goal'),
      metrics: z
        .record(
          z.string().min(1).max(100),
          z.strictObject({
            goal: z.enum(['min', 'max']).optional().describe('Whether less or more is better'),
            ...treatment,
          }),
        )
        .refine(
          (metrics) => Object.keys(metrics).length <= MOST_COMMAND_METRICS,
          `can have at most ${MOST_COMMAND_METRICS} metrics`,
        )
        .default({}),
      process: z.partialRecord(ProcessMetric, Treatment).optional().describe('What pawl measures itself of each run'),
      caseTime: duration.optional().describe('How long Benchmark.js spends on a case in one sample; by default 150ms'),
      holdout: z
        .strictObject({
          run: command.describe('A second benchmark, on which a gain must repeat'),
          hide: listOf(globOf(z.string().min(1).max(500)), 100)
            .default([])
            .describe('Its files, which builders never see'),
        })
        .optional(),
      timeout: duration.prefault('10m').describe('For one sample'),
    })
    .superRefine(({ format = 'json', metrics }, context) => {
      for (const [name, { goal }] of Object.entries(metrics)) {
        const refuse = (message: string, ...key: string[]) =>
          context.addIssue({ code: 'custom', path: ['metrics', name, ...key], message });
        if (format === 'none') refuse('is not read with `format: none`');
        else if (format === 'json' && !goal) refuse('must be `min` or `max`, unless `format` names a harness', 'goal');
      }
    })
    .optional(),
  samples: z
    .strictObject({
      baseline: z.int().min(1).max(100).default(10).describe('Samples of each page or command for the baseline'),
      // Fewer than five pairs can confirm no noisy gain; beyond forty the exact rank counts lose their precision.
      confirm: z.int().min(5).max(40).default(30).describe('The most pairs spent on confirming a candidate'),
      total: z.int().min(4).max(40).default(5).describe("Pairs for a run's total gain"),
    })
    .prefault({}),
});
export type FitnessConfig = z.infer<typeof Signals>;
export type CommandConfig = NonNullable<FitnessConfig['command']>;

/** The metrics that a command prints, if the config names them all. Otherwise they must be discovered. */
export function declaredMetrics({ format = 'json', metrics }: CommandConfig): Found[] | undefined {
  const named = Object.entries(metrics).map(([name, { goal = 'min' }]) => ({ name, goal }));
  return format === 'none' || (format === 'json' && named.length > 0) ? named : undefined;
}

/** Whether the config alone tells every metric. */
export const isDeclared = ({ command }: FitnessConfig) => !command || declaredMetrics(command) !== undefined;

export const unknownTargets = (target: object, metrics: Metric[]) =>
  Object.keys(target).filter((name) => !metrics.some(({ metric }) => metric === name));

function resolve(source: string, metric: string, defaults: Defaults, set: z.infer<typeof Treatment> = {}): Metric {
  const { role = defaults.role, tolerance = defaults.tolerance, margin = set.tolerance ?? defaults.margin } = set;
  return { ...defaults, source, metric, role, tolerance, margin };
}

function metricsOfCommand(config: CommandConfig, found = declaredMetrics(config) ?? []): Metric[] {
  const peers = found.filter(({ isCase }) => isCase).length;
  const printed = found.map(({ name, goal, unit, isCase }) => {
    const set = Object.hasOwn(config.metrics, name) ? config.metrics[name] : undefined;
    // A case that is made a goal is judged like any other goal.
    const defaults = isCase && set?.role !== 'goal' ? { ...CASE, peers } : COMMAND_METRIC;
    return resolve(COMMAND, name, { ...defaults, goal, ...(unit && { unit }) }, set);
  });
  const measured = ProcessMetric.options.map((name) => {
    const isGoal = name === 'wallMs' && config.format === 'none';
    return resolve(
      COMMAND,
      PROCESS[name],
      { ...PROCESS_METRICS[name], ...(isGoal && { role: 'goal' }) },
      config.process?.[name],
    );
  });
  return [...printed, ...measured];
}

/** Every number that the config asks for, with its defaults filled in. A command comes first, as it is usually cheaper, and input last. */
export function metricsOf({ command, lighthouse }: FitnessConfig, found?: Found[]): Metric[] {
  const ofPages = (lighthouse?.pages ?? []).flatMap((page) =>
    PageMetric.options.map((name) => resolve(page, name, PAGE_METRICS[name], lighthouse?.metrics[name])),
  );
  return [
    ...(command ? metricsOfCommand(command, found) : []),
    ...ofPages.filter(({ depth }) => depth !== 'input'),
    ...ofPages.filter(({ depth }) => depth === 'input'),
  ];
}

export const FitnessConfig = Signals.refine(
  (config) => {
    const metrics = metricsOf(config);
    return !metrics.length || !isDeclared(config) || metrics.some(({ role }) => role === 'goal');
  },
  { error: 'no metric has the role `goal`, so nothing could ever be kept', when: ({ issues }) => !issues.length },
);
