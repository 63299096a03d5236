import { type Plan, replay, type Sample, type SampleRequest, type SideName } from '../../domain/measurement/samples.ts';
import { PawlError } from '../../domain/reasons.ts';
import { shortCommit } from '../../domain/text.ts';
import type { Checkout } from '../confinement/types.ts';
import type { Run } from '../run.ts';
import { getJson, putJson } from '../store/store.ts';
import { knowledgeOf, machineId } from './knowledge.ts';
import type { FitnessSignal, Side } from './signal.ts';
import { type Signals, signalOf } from './signals.ts';

/** A measurement as it is stored: `replay(plan(setup), samples)` gives its result again. */
interface SampleRecord<Setup> {
  machine: string;
  setup: Setup;
  samples: Sample[];
  seconds: number;
}

export interface Context {
  run: Run;
  signals: Signals;
  signal: AbortSignal;
}

export interface Sampling extends Context {
  builds: Record<SideName, Checkout>;
}

/** Builds both commits, then does the work with the machine to itself. */
export async function onQuietMachine<Result>(
  context: Context,
  commits: Record<SideName, string>,
  work: (sampling: Sampling) => Promise<Result>,
): Promise<Result> {
  const { run, signal } = context;
  await using before = await run.build(commits.before, signal);
  await using after = commits.after === commits.before ? undefined : await run.build(commits.after, signal);
  using _quiet = await run.machine.quiet(signal);
  return await work({ ...context, builds: { before, after: after ?? before } });
}

/** Opens each side of each signal when it is first sampled: a screen often needs only the candidate. */
function sampler({ run, signals, builds, signal }: Sampling, stack: AsyncDisposableStack) {
  const opened = { before: new Map<FitnessSignal, Side>(), after: new Map<FitnessSignal, Side>() };

  async function read({ side, source, depth }: SampleRequest) {
    const fitness = signalOf(signals, source);
    const open = opened[side].get(fitness) ?? stack.use(await fitness.open(run, builds[side], signal));
    opened[side].set(fitness, open);
    return open.sample(source, depth);
  }

  return async (request: SampleRequest) => {
    const { commit } = builds[request.side];
    const { values, report, ...facts } = await read(request).catch((error) => {
      if (!(error instanceof PawlError) || commit === builds.after.commit) throw error;
      throw new PawlError(error.code, `On ${shortCommit(commit)}, the commit to compare with: ${error.message}`);
    });
    if (request.depth === 'full') {
      const { saveFacts, saveReport } = knowledgeOf(run, commit);
      await saveFacts(request.source, { ...facts, reportKey: report && (await saveReport(request.source, report)) });
    }
    return values;
  };
}

/**
 * Gives a plan the samples that it asks for. Each is stored as it comes, so a retry on the same
 * machine goes on where the last attempt stopped.
 */
export async function carryOut<Setup, Result>(
  sampling: Sampling,
  samplesKey: string,
  setup: Setup,
  plan: (setup: Setup) => Plan<Result>,
): Promise<SampleRecord<Setup> & { result: Result }> {
  const { run, signal } = sampling;
  const machine = machineId();
  const earlier = await getJson<SampleRecord<Setup>>(run.store, samplesKey);
  const record = earlier?.machine === machine ? earlier : { machine, setup, samples: [], seconds: 0 };

  await using sides = new AsyncDisposableStack();
  const sample = sampler(sampling, sides);
  const steps = plan(record.setup);
  let step = replay(steps, record.samples);
  while (!step.done) {
    signal.throwIfAborted();
    const began = performance.now();
    const values = await sample(step.value);
    // An attempt that was given up, as after a machine's sleep, may have timed that sleep.
    signal.throwIfAborted();
    record.samples.push({ ...step.value, values });
    record.seconds += (performance.now() - began) / 1000;
    await putJson(run.store, samplesKey, record);
    step = steps.next(values);
  }
  return { ...record, result: step.value };
}
