import { join } from 'node:path';
import { execa } from 'execa';
import { z } from 'zod';
import type { Values } from '../../domain/measurement/samples.ts';
import { PawlError } from '../../domain/reasons.ts';
import { firstLine, printable } from '../../domain/text.ts';
import { reportFailure } from '../../platform/checkouts/step.ts';
import type { Checkout } from '../../platform/confinement/types.ts';
import { removeTree } from '../../platform/files.ts';
import { parseJson } from '../../platform/json.ts';
import type { Side } from '../../platform/plugins/target.ts';
import type { RunConfig, RunFiles, RunSandbox } from '../../platform/runs/run.ts';

const MOST_OUTPUT = 16e6;
const LONGEST_LINE = 1e6;
/** Beyond this, differences of differences could overflow. */
const LARGEST_VALUE = 1e100;

const METRIC_LINE = /^METRIC\s+([^=]+)=(.*)$/;
const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

const Metrics = z.record(z.string(), z.unknown()).catch({});

type Mask = (text: string) => string;

const unmeasurable = (what: string) => new PawlError('unmeasurable', `The fitness command ${what}`);

function toNumber(name: string, value: unknown, mask: Mask): number {
  const number = typeof value === 'string' && DECIMAL.test(value) ? Number(value) : value;
  if (typeof number === 'number' && Math.abs(number) <= LARGEST_VALUE) return number;
  const shown = firstLine(mask(typeof value === 'object' ? JSON.stringify(value) : String(value)), 60) || 'nothing';
  const hint = value === null ? ' (JSON writes NaN and Infinity as null)' : '';
  throw unmeasurable(`printed ${shown} for "${name}", which is not a usable number${hint}.`);
}

/** Picks the named metrics out of a command's output, a line at a time, so that the output is never held whole. */
function outputReader(names: string[], mask: Mask, onFlood: (error: PawlError) => void) {
  const printed = new Map<string, unknown>();
  let last = '';
  let size = 0;
  return {
    onLine(raw: string) {
      size += raw.length + 1;
      if (size > MOST_OUTPUT || raw.length > LONGEST_LINE) {
        return onFlood(unmeasurable('printed too much: more than 16 MB, or 1 MB on a line. Send its logs to stderr.'));
      }
      const line = raw.trim();
      const [, name = '', value = ''] = METRIC_LINE.exec(line) ?? [];
      if (names.includes(name.trim())) printed.set(name.trim(), value.trim());
      last = line || last;
    },
    values(): Values {
      const found = new Map([...printed, ...Object.entries(Metrics.parse(parseJson(last)))]);
      const missing = names.find((name) => !found.has(name));
      if (missing === undefined)
        return Object.fromEntries(names.map((name) => [name, toNumber(name, found.get(name), mask)]));
      const what = last ? `no value for "${missing}"; its last line is: ${firstLine(mask(last))}` : 'nothing.';
      throw unmeasurable(
        `printed ${what}\nIt must end with a line like {"${missing}": 12.5}, or print METRIC ${missing}=12.5.`,
      );
    },
  };
}

async function sample(
  run: RunConfig & RunFiles & RunSandbox,
  checkout: Checkout,
  signal: AbortSignal,
): Promise<Values> {
  const config = run.config.fitness.command;
  if (!config) throw new PawlError('bad-config', 'The config has no `fitness.command`.');
  const flood = new AbortController();
  const { mask } = run.confinement;
  const { onLine, values } = outputReader(Object.keys(config.metrics), mask, (error) => flood.abort(error));
  const { exitCode, timedOut, stdout, stderr } = await run.confinement.run({
    kind: 'benchmark',
    command: config.run,
    checkout,
    timeoutMs: config.timeout,
    signal: AbortSignal.any([signal, flood.signal]),
    parsed: true,
    onLine,
  });
  flood.signal.throwIfAborted();
  if (exitCode === 0 && !timedOut) return values();
  const limit = `ran longer than ${config.timeout / 1000} s, the limit in \`fitness.command.timeout\``;
  const exit = exitCode === null ? 'was killed' : `exited with ${exitCode}`;
  const { message } = unmeasurable(`${timedOut ? limit : exit}.`);
  const lines = printable(`${stderr.trim()}\n${mask(stdout)}`)
    .trim()
    .split('\n');
  throw new PawlError('unmeasurable', await reportFailure(run, message, lines));
}

/** It follows no link, and passes over what it cannot read. */
async function pathsIn(root: string): Promise<string[]> {
  const listing = await execa('find', ['.', '-print0'], { cwd: root, reject: false });
  if (listing.exitCode === undefined) throw new Error(listing.shortMessage);
  return listing.stdout.split('\0').slice(0, -1);
}

/** Runs the user's benchmark in the built checkout, once a sample. */
export async function openBenchmark(
  run: RunConfig & RunFiles & RunSandbox,
  build: Checkout,
  signal: AbortSignal,
): Promise<Side> {
  let built: Set<string> | undefined;
  return {
    async sample() {
      // A server in the same checkout makes files between two samples, and they are its own.
      if (!built || run.config.fitness.lighthouse?.start) built = new Set(await pathsIn(build.root));
      const values = await sample(run, build, signal);
      // A cache on disk would answer every sample but the first.
      for (const path of await pathsIn(build.root)) if (!built.has(path)) await removeTree(join(build.root, path));
      return values;
    },
    async [Symbol.asyncDispose]() {},
  };
}
