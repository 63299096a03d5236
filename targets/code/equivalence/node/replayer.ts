// Replays a job on the library in the working folder. The library is not trusted: it never sees the job, and what this
// file needs of the runtime is taken before the library is loaded.
import { readFileSync, unlinkSync, writeSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Case, Job, Line } from '../protocol.ts';
import { locate, type Scene } from './decode.ts';
import { type Bag, isObject } from './objects.ts';
import { cpuMs, now, playWithin } from './play.ts';
import { createReader } from './read.ts';
import { time } from './time.ts';

const GUARDED = [
  ...['performance', 'performance.now', 'Date', 'Date.now', 'process.hrtime', 'process.hrtime.bigint'],
  ...['process.cpuUsage', 'process.exit', 'process.stdout.write', 'console.log', 'JSON.stringify', 'setTimeout'],
];

const jobFile = process.argv[2] as string;
const job: Job = JSON.parse(readFileSync(jobFile, 'utf8'));
unlinkSync(jobFile);

const root = process.cwd();
const [write, { stringify }, { exit }] = [writeSync, JSON, process];
const encoder = new TextEncoder();
const encode = encoder.encode.bind(encoder);

function say(line: Line) {
  const bytes = encode(`\n${job.token}${stringify(line)}\n`);
  for (let sent = 0; sent < bytes.length; ) {
    try {
      sent += write(1, bytes, sent);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
    }
  }
}

let printed = '';
process.stdout.write = (text) => {
  if (printed.length < 1e6) printed += text;
  return true;
};
function takePrinted() {
  const text = printed;
  printed = '';
  return text;
}
process.exit = (status) => {
  throw new Error(`process.exit(${status ?? ''}) was called`);
};
process.argv = [process.execPath, ...job.argv];
// An error that the library throws later, outside any call, must not cost the answers to other calls.
process.on('uncaughtException', () => {});
process.on('unhandledRejection', () => {});

const guarded = () =>
  GUARDED.map((path) => path.split('.').reduce<unknown>((at, key) => (at as Bag)?.[key], globalThis));

async function loadModules(): Promise<Scene['modules']> {
  const require = createRequire(join(root, 'package.json'));
  if (job.loader) require(job.loader);
  const [modules, failures] = [new Map<string, unknown>(), {} as Record<string, string>];
  const load = async (file: string) => {
    try {
      return { exports: require(file) };
    } catch (error) {
      if (!/^ERR_REQUIRE_/.test(String((error as NodeJS.ErrnoException).code))) throw error;
      return { exports: await import(pathToFileURL(file).href) };
    }
  };
  // Modules that import each other may load only in the order that the entry gives them.
  for (const name of new Set([...job.entries, ...job.modules]))
    await load(join(root, name)).then(
      ({ exports }) => modules.set(name, exports),
      (error) => Object.assign(failures, { [name]: String(error).replaceAll(root, '.').slice(0, 1000) }),
    );
  say({ type: 'loaded', failures });
  return modules;
}

const nameOf = (value: unknown) => (typeof value === 'function' ? value.name : '');

/** All that a user of the package can reach, if that is known. Names count, since a build has its own copy of each. */
function exportedBy(modules: Scene['modules']): Set<unknown> | undefined {
  const found = new Set<unknown>();
  let level = job.entries.map((name) => modules.get(name)).filter(isObject);
  if (level.length === 0) return undefined;
  for (let depth = 0; depth < 4; depth++) {
    for (const value of level) found.add(value).add(nameOf(value) || value);
    const members = level.flatMap((value) =>
      Object.keys(value).flatMap((key) => {
        try {
          return [(value as Bag)[key]];
        } catch {
          return [];
        }
      }),
    );
    level = members.filter(isObject).filter((value) => !found.has(value) && !Array.isArray(value));
  }
  return found;
}

async function main() {
  const before = guarded();
  const modules = await loadModules();
  const exported = exportedBy(modules);
  const player = { modules, read: createReader(new Set(job.words), root), takePrinted };
  const isOffered = ({ calls, isPinned }: Case) =>
    calls.every(({ callee }) => {
      if (callee.kind !== 'export') return true;
      try {
        const { holder, value } = locate(callee, { modules, results: new Map() });
        return isPinned || !exported || [value, holder, nameOf(value)].some((each) => exported.has(each));
      } catch {
        return false;
      }
    });

  const slowGroups = new Set<string | undefined>();
  const start = cpuMs();
  for (const each of job.cases) {
    const isOriginal = job.budgetMs !== undefined;
    if (cpuMs() - start > (job.budgetMs ?? Number.POSITIVE_INFINITY)) break;
    if (isOriginal && (!isOffered(each) || (each.group && slowGroups.has(each.group)))) {
      say({ type: 'skipped', why: 'unavailable' });
      continue;
    }
    takePrinted();
    const began = now();
    const outcomes = await playWithin(job.limitMs[each.group ? 'derived' : 'recorded'], each.calls, player);
    say(outcomes ? { type: 'answer', outcomes, ms: now() - began } : { type: 'skipped', why: 'slow' });
    if (!outcomes && !isOriginal) break;
    if (!outcomes) slowGroups.add(each.group);
  }
  for (const timed of job.timed) say({ type: 'times', times: await time(timed, modules) });
  const after = guarded();
  say({ type: 'end', replaced: GUARDED.filter((_, index) => after[index] !== before[index]) });
}

main().then(
  () => exit(0),
  (error) => {
    write(2, `${error?.stack}\n`);
    exit(1);
  },
);
