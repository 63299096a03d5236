import type { Notice } from '../../domain/events.ts';
import { type Plan, replay, type Sample, type SampleRequest, type SideName } from '../../domain/measurement/samples.ts';
import { LastingFailure, PawlError } from '../../domain/reasons.ts';
import { count, shortCommit } from '../../domain/text.ts';
import type { Checkout } from '../../platform/confinement/types.ts';
import {
  type Commits,
  type Learnt,
  type Side,
  type Target,
  ThrottlingChanged,
  type Throttlings,
} from '../../platform/plugins/target.ts';
import { getJson, putJson } from '../../platform/store/store.ts';
import type { Step } from '../step.ts';
import { conditionsOf } from './knowledge.ts';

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

export type Context = Pick<Step, 'run' | 'signal' | 'targets'>;

export interface Sampling extends Context {
  builds: Record<SideName, Checkout>;
  throttling: Throttlings;
}

export const targetOf = ({ run, targets }: Context, source: string) =>
  targets.find((target) => target.sources(run.config).includes(source)) as Target;

export const memoriesOf = ({ targets }: Pick<Context, 'targets'>) => targets.flatMap(({ memory }) => memory ?? []);

/** What the samples of a commit have shown besides numbers. */
export async function learntOf(
  context: Omit<Context, 'signal'>,
  commit: string,
  throttling?: Throttlings,
): Promise<Learnt> {
  const all = await Promise.all(memoriesOf(context).map((memory) => memory.read(context.run, commit, throttling)));
  return {
    audits: all.flatMap(({ audits }) => audits),
    reports: Object.assign({}, ...all.map(({ reports }) => reports)),
    notices: all.flatMap(({ notices }) => notices),
  };
}

const throttlingFor = async (context: Context, commits: Commits): Promise<Throttlings> =>
  Object.assign(
    {},
    ...(await Promise.all(memoriesOf(context).map((memory) => memory.throttling(context.run, commits)))),
  );

/** Builds both commits, then does the work with the machine to itself. It begins anew if the throttling changes. */
export async function onQuietMachine<Result>(
  context: Context,
  commits: Commits,
  work: (sampling: Sampling) => Promise<Result>,
): Promise<Result> {
  const { run, signal } = context;
  await using before = await run.build(commits.before, signal);
  await using after = commits.after === commits.before ? undefined : await run.build(commits.after, signal);
  using _quiet = await run.machine.quiet(signal);
  for (;;) {
    const throttling = await throttlingFor(context, commits);
    try {
      return await work({ ...context, builds: { before, after: after ?? before }, throttling });
    } catch (error) {
      if (!(error instanceof ThrottlingChanged)) throw error;
    }
  }
}

/** Opens each side of each target when it is first sampled: a screen often needs only the candidate. */
export function sampler(sampling: Sampling, stack: AsyncDisposableStack) {
  const { run, builds, signal, throttling } = sampling;
  const opened = { before: new Map<Target, Side>(), after: new Map<Target, Side>() };

  async function read({ side, source, depth }: SampleRequest) {
    const target = targetOf(sampling, source);
    const open = opened[side].get(target) ?? stack.use(await target.open(run, builds[side], signal));
    opened[side].set(target, open);
    return open.sample(source, depth, throttling[source]);
  }

  return (request: SampleRequest) =>
    read(request).catch((error) => {
      const { commit } = builds[request.side];
      if (!(error instanceof PawlError) || commit === builds.after.commit) throw error;
      throw new PawlError(error.code, `On ${shortCommit(commit)}, the commit to compare with: ${error.message}`);
    });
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
    const hasWorked = record.samples.some((each) => each.side === side && each.source === source);
    for (let left = hasWorked || side === 'before' ? TRIES : TRIES - 1; ; left--) {
      try {
        return await sample(request);
      } catch (error) {
        if (!isUnmeasurable(error) || left === 1 || (error instanceof LastingFailure && !hasWorked)) throw error;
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
