import { randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { z } from 'zod';
import { tail } from '../../../domain/text.ts';
import { packagesAround } from '../../../platform/confinement/paths.ts';
import type { Checkout } from '../../../platform/confinement/types.ts';
import { parseJson } from '../../../platform/json.ts';
import type { RunSandbox } from '../../../platform/runs/run.ts';
import { openHarness } from './harness.ts';
import type { Library } from './library.ts';
import type { Case, Job, Line, Outcome, Process, Timed, Times } from './protocol.ts';

/** The original decides which cases count, by what it answers in its time. A candidate then gets far longer. */
const LIMITS = {
  original: { limitMs: { recorded: 2000, derived: 100 }, timeoutMs: 30_000 },
  candidate: { limitMs: { recorded: 20_000, derived: 5000 }, timeoutMs: 120_000 },
};
const MOST_OUTPUT = 128e6;
const HEAP_MB = 2048;

const Durations = z.array(z.number().nonnegative());
const HarnessLine = z.discriminatedUnion('type', [
  z.object({ type: z.literal('loaded'), failures: z.record(z.string(), z.string()) }),
  z.object({ type: z.literal('answer'), outcomes: z.array(z.looseObject({})), ms: z.number() }),
  z.object({ type: z.literal('skipped'), why: z.enum(['slow', 'unavailable']) }),
  z.object({ type: z.literal('times'), times: z.object({ repeated: Durations, unseen: Durations, read: Durations }) }),
  z.object({ type: z.literal('end'), replaced: z.array(z.string()) }),
]);

export interface Replayed {
  /** By module. Undefined if the process ended before it had tried them all. */
  loadFailures?: Record<string, string>;
  /** One for each case that it came to, in order. */
  answers: ({ outcomes: Outcome[]; ms: number } | 'slow' | 'unavailable')[];
  times: Times[];
  /** The clocks and streams that the library replaced. */
  replaced: string[];
  /** How the process ended, if the harness did not end it. */
  failure?: string;
}

interface Order {
  cases?: Case[];
  timed?: Timed[];
  /** Given for the original alone. */
  budgetMs?: number;
  /** Python orders sets by it. Two sides that are compared have the same. */
  hashSeed: number;
}

export type Replay = (checkout: Checkout, order: Order) => Promise<Replayed>;

/** tsx, and the folders that it needs. */
function typeScriptLoader() {
  const loader = createRequire(import.meta.url).resolve('tsx/cjs');
  return { loader, readable: [packagesAround(loader) ?? dirname(loader)] };
}

/** Runs the harness of a language, confined. Each side has a process of its own, and sees no other's answers. */
export function createReplay(
  { confinement, scratch }: RunSandbox,
  { language, program, argv }: Process,
  { modules, library }: { modules: string[]; library: Library },
  signal: AbortSignal,
): Replay {
  const entries = language === 'node' ? library.entries : [];
  const isCompiled = library.isCompiled || [...modules, ...entries].some((path) => /\.([cm]?ts|[jt]sx)$/.test(path));
  const { loader, readable = [] } = language === 'node' && isCompiled ? typeScriptLoader() : {};

  return async (checkout, { cases = [], timed = [], budgetMs, hashSeed }) => {
    await using harness = await openHarness(scratch);
    const { limitMs, timeoutMs } = LIMITS[budgetMs === undefined ? 'candidate' : 'original'];
    const inCheckout = (path: string) => (path.startsWith('./') ? resolve(checkout.dir, path) : path);
    const token = randomUUID();
    const settings = { token, argv: argv.map(inCheckout), modules, entries, words: library.words, loader };
    const job: Job = { ...settings, cases, timed, limitMs, budgetMs };
    const jobFile = join(harness.dir, 'job.json');
    await writeFile(jobFile, JSON.stringify(job));

    const lines: Line[] = [];
    let size = 0;
    const script =
      language === 'node'
        ? [`--max-old-space-size=${HEAP_MB}`, join(harness.dir, 'replayer.cjs')]
        : [join(harness.dir, 'pawl_replay.py')];
    const { exitCode, timedOut, stderr } = await confinement.run({
      kind: 'check',
      command: [inCheckout(program), ...script, jobFile],
      checkout,
      readOnly: true,
      readable,
      writable: [harness.dir],
      env: { PYTHONHASHSEED: String(hashSeed) },
      timeoutMs,
      signal,
      parsed: true,
      onLine(text) {
        if (!text.startsWith(token) || size > MOST_OUTPUT) return;
        size += text.length;
        const line = HarnessLine.safeParse(parseJson(text.slice(token.length))).data as Line | undefined;
        lines.push(line ?? { type: 'skipped', why: 'unavailable' });
      },
    });

    const end = lines.find((line) => line.type === 'end');
    const ending = timedOut ? `ran longer than ${timeoutMs / 1000} s` : `ended early, with exit status ${exitCode}`;
    return {
      loadFailures: lines.find((line) => line.type === 'loaded')?.failures,
      answers: lines
        .filter((line) => line.type === 'answer' || line.type === 'skipped')
        .map((line) => (line.type === 'answer' ? line : line.why)),
      times: lines.flatMap((line) => (line.type === 'times' ? [line.times] : [])),
      replaced: end?.replaced ?? [],
      failure: end ? undefined : `${ending}. ${tail(stderr.trim(), 400)}`.trim(),
    };
  };
}
