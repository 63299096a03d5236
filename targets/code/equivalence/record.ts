import { watch } from 'node:fs';
import { mkdir, readdir, readFile, realpath, writeFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { variablesNamed } from '../../../platform/confinement/environment.ts';
import type { Step } from '../../../platform/confinement/types.ts';
import { parseJson } from '../../../platform/json.ts';
import type { ChecksWatch } from '../../../platform/plugins/target.ts';
import type { Run } from '../../../platform/runs/run.ts';
import { getJson, once, putJson } from '../../../platform/store/store.ts';
import { casesOf, hotCallsOf } from './cases.ts';
import { openHarness } from './harness.ts';
import { type Library, surveyLibrary } from './library.ts';
import type { Call, Language, Process, RecorderSetup } from './protocol.ts';

/** A benchmark is ended this long after its first call. Most end sooner, since their clock runs fast. */
const BENCHMARK = { ms: 1800, timeoutMs: 30_000 };
const MOST = { processes: 2000, characters: 24e6 };

/** The calls that the checks or the benchmark made in one language. Paths in the checkout are relative. */
interface Recording extends Process {
  cases: Call[][];
  hot: Call[][];
  /** The benchmark was ended, and may have had more to show. */
  isCut: boolean;
}

export interface Recorded {
  library: Library;
  checks: Recording[];
  benchmark: Recording[];
}

const keyOf = (run: Run, name: string) => run.key('equivalence', `${name}.json`);
const libraryOf = (run: Run, dir: string) =>
  once(run.store, keyOf(run, 'library'), () => surveyLibrary(run.config, dir));

async function readProcesses(folder: string, root: string): Promise<(Process & { calls: Call[] })[]> {
  const names = (await readdir(folder)).slice(0, MOST.processes);
  // Each side is in another folder, and a replay runs in its own.
  const rootInJson = JSON.stringify(root).slice(1, -1);
  const processes = [];
  for (const name of names) {
    // The last line may be cut, by this or by the end of its process.
    const text = (await readFile(join(folder, name), 'utf8')).slice(0, MOST.characters / names.length);
    const lines = text.replaceAll(rootInJson, '.').split('\n').slice(0, -1);
    const [header, ...calls] = lines.map(parseJson) as [Process | undefined, ...Call[]];
    if (header && calls.every(Boolean)) processes.push({ ...header, calls });
  }
  return processes;
}

/** Aborts a while after the first file has appeared in a folder. */
function afterFirstFile(folder: string, ms: number) {
  const controller = new AbortController();
  const watcher = watch(folder).once('change', () => setTimeout(() => controller.abort(), ms).unref());
  return { signal: controller.signal, [Symbol.dispose]: () => watcher.close() };
}

/** Runs steps with the recorders loaded, and gathers what those write. */
function createRecorder(run: Run, isBenchmark = false) {
  let isCut = false;
  const processes: (Process & { calls: Call[] })[] = [];
  return {
    async run(step: Step) {
      const { files, hasModules } = await libraryOf(run, step.checkout.dir);
      if (files.length === 0) return run.confinement.run(step);
      await using harness = await openHarness(run.scratch);
      const { dir } = harness;
      const setup: RecorderSetup = { root: await realpath(step.checkout.dir), files, hasModules, isBenchmark };
      await Promise.all([writeFile(join(dir, 'setup.json'), JSON.stringify(setup)), mkdir(join(dir, 'calls'))]);
      const own = { ...variablesNamed(run.config.confinement.env), ...step.env };
      using cut = isBenchmark ? afterFirstFile(join(dir, 'calls'), BENCHMARK.ms) : undefined;
      const running = run.confinement.run({
        ...step,
        signal: AbortSignal.any([step.signal, cut?.signal].filter((each) => each !== undefined)),
        // A command that sets the variable itself would drop the recorder.
        command: String(step.command).replaceAll(/\bPYTHONPATH=/g, `$&"$PAWL_RECORDER"${delimiter}`),
        writable: [...(step.writable ?? []), dir],
        env: {
          ...step.env,
          PAWL_RECORDER: dir,
          NODE_OPTIONS: `--require ${JSON.stringify(join(dir, 'recorder.cjs'))} ${own.NODE_OPTIONS ?? ''}`,
          PYTHONPATH: [dir, own.PYTHONPATH].filter(Boolean).join(delimiter),
        },
      });
      try {
        return await running;
      } finally {
        isCut = Boolean(cut?.signal.aborted);
        processes.push(...(await readProcesses(join(dir, 'calls'), setup.root)));
      }
    },

    recordings: (): Recording[] =>
      [...Map.groupBy(processes, ({ language }): Language => language).values()].map((group) => {
        const { language, program, argv } = group[0] as Process;
        const calls = group.map((each) => each.calls);
        const cases = casesOf(calls);
        return { language, program, argv, cases, hot: isBenchmark ? hotCallsOf(calls, cases) : [], isCut };
      }),
  };
}

/** The checks run on the starting commit anyway, so recording them there costs next to nothing. */
export async function watchChecks(run: Run): Promise<ChecksWatch> {
  const recorder = createRecorder(run);
  return {
    run: recorder.run,
    async end() {
      await putJson(run.store, keyOf(run, 'checks'), recorder.recordings());
      const library = await getJson<Library>(run.store, keyOf(run, 'library'));
      return { hasInterfered: Boolean(library?.files.length) };
    },
  };
}

/** Whatever a command does, and however it ends, its calls until then are of use. */
function recordOnce(run: Run, name: 'checks' | 'benchmark', signal: AbortSignal): Promise<Recording[]> {
  return once(run.store, keyOf(run, name), async () => {
    const { checks, fitness, stepTimeout } = run.config;
    const isBenchmark = name === 'benchmark';
    const commands = isBenchmark ? [fitness.command?.run ?? ''] : checks;
    if (commands.length === 0) return [];
    await using checkout = await run.build(run.start, signal);
    using _busy = await run.machine.busy(signal);
    const recorder = createRecorder(run, isBenchmark);
    const timeoutMs = isBenchmark ? BENCHMARK.timeoutMs : stepTimeout;
    for (const command of commands)
      await recorder
        .run({ kind: isBenchmark ? 'benchmark' : 'check', command, checkout, timeoutMs, signal })
        .catch((error) => {
          if (signal.aborted || error.name !== 'AbortError') throw error;
        });
    return recorder.recordings();
  });
}

/** The calls into the library on the starting commit. They are recorded once a run. No lock may be held. */
export async function recordCalls(run: Run, signal: AbortSignal): Promise<Recorded> {
  const benchmark = await recordOnce(run, 'benchmark', signal);
  const checks = await recordOnce(run, 'checks', signal);
  return { benchmark, checks, library: (await getJson<Library>(run.store, keyOf(run, 'library'))) as Library };
}
