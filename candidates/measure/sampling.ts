import type { Notice } from '../../domain/events.ts';
import { type Plan, replay, type Sample, type SampleRequest, type SideName } from '../../domain/measurement/samples.ts';
import { PawlError } from '../../domain/reasons.ts';
import { count, shortCommit } from '../../domain/text.ts';
import type { Checkout } from '../../platform/confinement/types.ts';
import type { Run } from '../../platform/runs/run.ts';
import { getJson, putJson } from '../../platform/store/store.ts';
import type { FitnessSignal, Side } from '../../platform/target.ts';
import { type Signals, signalOf } from '../../targets/index.ts';
import { conditionsOf, knowledgeOf, type Throttlings } from './knowledge.ts';

export interface Failure extends Pick<SampleRequest, 'side' | 'source'> {
  message: string;
}

/** In a row. A candidate that has never given a number gets one try less, since each may run to its timeout. */
const TRIES = 3;

export const retriesOf = (failures: Failure[] = []): Notice[] =>
  [...Map.groupBy(failures, ({ message }) => message)].map(([message, { length }]) => ({
    code: 'retry',
    message: `${count(length, 'sample')} failed, and had another try. ${message}`,
  }));

export const isUnmeasurable = (error: unknown): error is PawlError =>
  error instanceof PawlError && error.code === 'unmeasurable';

/** A measurement as it is stored: `replay(plan(setup), samples)` gives its result again. */
interface SampleRecord<Setup> {
  /** Missing in what the first release stored. */
  conditions?: string;
  setup: Setup;
  samples: Sample[];
  /** The samples that failed and were taken again. */
  failures?: Failure[];
  seconds: number;
}

export interface Context {
  run: Run;
  signals: Signals;
  signal: AbortSignal;
}

export interface Sampling extends Context {
  builds: Record<SideName, Checkout>;
  throttling: Throttlings;
}

/** A sample has shown that simulated throttling would not do for a page. */
class PaintedByScript extends Error {
  readonly page: string;

  constructor(page: string) {
    super(`Script paints ${page}.`);
    this.page = page;
  }
}

/** Once either commit's page has needed applied throttling, both get it. */
async function throttlingFor(run: Run, commits: Record<SideName, string>): Promise<Throttlings> {
  const { pages = [], throttling: chosen } = run.config.fitness.lighthouse ?? {};
  const found: Throttlings = {};
  for (const page of pages) {
    const habits = await Promise.all(Object.values(commits).map((commit) => knowledgeOf(run, commit).habits(page)));
    found[page] = chosen ?? (habits.some(({ needsApplied }) => needsApplied) ? 'applied' : 'simulated');
  }
  return found;
}

/** Builds both commits, then does the work with the machine to itself. It begins anew if a page turns out to need applied throttling. */
export async function onQuietMachine<Result>(
  context: Context,
  commits: Record<SideName, string>,
  work: (sampling: Sampling) => Promise<Result>,
): Promise<Result> {
  const { run, signal } = context;
  await using before = await run.build(commits.before, signal);
  await using after = commits.after === commits.before ? undefined : await run.build(commits.after, signal);
  using _quiet = await run.machine.quiet(signal);
  let throttling = await throttlingFor(run, commits);
  for (;;) {
    try {
      return await work({ ...context, builds: { before, after: after ?? before }, throttling });
    } catch (error) {
      if (!(error instanceof PaintedByScript)) throw error;
      throttling = { ...throttling, [error.page]: 'applied' };
    }
  }
}

/** Opens each side of each signal when it is first sampled: a screen often needs only the candidate. */
export function sampler({ run, signals, builds, signal, throttling }: Sampling, stack: AsyncDisposableStack) {
  const opened = { before: new Map<FitnessSignal, Side>(), after: new Map<FitnessSignal, Side>() };

  async function read({ side, source, depth }: SampleRequest) {
    const fitness = signalOf(signals, source);
    const open = opened[side].get(fitness) ?? stack.use(await fitness.open(run, builds[side], signal));
    opened[side].set(fitness, open);
    return open.sample(source, depth, throttling[source]);
  }

  return async (request: SampleRequest) => {
    const { commit } = builds[request.side];
    const { source } = request;
    const { values, report, paintedByScript, audits, warnings } = await read(request).catch((error) => {
      if (!(error instanceof PawlError) || commit === builds.after.commit) throw error;
      throw new PawlError(error.code, `On ${shortCommit(commit)}, the commit to compare with: ${error.message}`);
    });
    if (paintedByScript) throw new PaintedByScript(source);
    const { saveFacts, saveReport } = knowledgeOf(run, commit);
    if (audits) await saveFacts(source, { audits, warnings, reportKey: report && (await saveReport(source, report)) });
    return values;
  };
}

/**
 * Gives a plan the samples that it asks for. Each is stored as it comes, so a retry under the same
 * conditions goes on where the last attempt stopped.
 */
export async function carryOut<Setup, Result>(
  sampling: Sampling,
  samplesKey: string,
  setup: Setup,
  plan: (setup: Setup) => Plan<Result>,
): Promise<SampleRecord<Setup> & { result: Result; throttling: Throttlings }> {
  const { run, signal } = sampling;
  const conditions = conditionsOf(sampling.throttling);
  const earlier = await getJson<SampleRecord<Setup>>(run.store, samplesKey);
  const record: SampleRecord<Setup> =
    earlier?.conditions === conditions ? earlier : { conditions, setup, samples: [], seconds: 0 };

  await using sides = new AsyncDisposableStack();
  const sample = sampler(sampling, sides);

  async function sampleOrRetry(request: SampleRequest) {
    const { side, source } = request;
    const hasWorked = side === 'before' || record.samples.some((each) => each.side === side && each.source === source);
    for (let left = hasWorked ? TRIES : TRIES - 1; ; left--) {
      try {
        return await sample(request);
      } catch (error) {
        if (!isUnmeasurable(error) || left === 1) throw error;
        record.failures = [...(record.failures ?? []), { side, source, message: error.message }];
      }
    }
  }

  const steps = plan(record.setup);
  let step = replay(steps, record.samples);
  while (!step.done) {
    signal.throwIfAborted();
    const began = performance.now();
    const values = await sampleOrRetry(step.value);
    // An attempt that was given up, as after a machine's sleep, may have timed that sleep.
    signal.throwIfAborted();
    record.samples.push({ ...step.value, values });
    record.seconds += (performance.now() - began) / 1000;
    await putJson(run.store, samplesKey, record);
    step = steps.next(values);
  }
  return { ...record, result: step.value, throttling: sampling.throttling };
}
