// Hands pawl an input far past each of its limits, under a cap on memory and time. Needs Linux, and prlimit.
// `node bench/limits.ts TEXT` tries the inputs whose names match TEXT; CAP_SECONDS raises the time for a slow machine.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { tail } from '../domain/text.ts';
import { CASES } from '../test/cli/limits/cases.ts';
import { openInterfaces } from '../test/cli/limits/support.ts';
import setUp from '../test/support/global-setup.ts';

const CAP = { bytes: 1e9, seconds: Number(process.env.CAP_SECONDS ?? 15) };
/** Beyond this a message has repeated its input, or is a dump. */
const LONGEST_ANSWER = 40_000;

/** A size of a process in bytes, as the kernel counts it; 0 once the process is gone. */
function sizeOf(pid: number | undefined, field: 'VmData' | 'RssAnon' | 'VmHWM'): number {
  try {
    return 1024 * Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0);
  } catch {
    return 0;
  }
}

/** V8 reserves half a gigabyte a thread for code, which the kernel's limit counts although it is never used. */
const reservedBy = (pid: number) => sizeOf(pid, 'VmData') - sizeOf(pid, 'RssAnon');
const RESERVED_BY_NODE = reservedBy(process.pid);

/** Past the cap the kernel refuses memory to this process, and to each that it starts. */
const capMemory = (pid: number | undefined, reserved = RESERVED_BY_NODE) =>
  execFileSync('prlimit', [`--pid=${pid}`, `--data=${reserved + CAP.bytes}`]);

async function fitsUnderCap(bytes: number) {
  const child = execa(process.execPath, ['--eval', `process.stdin.once('data', () => Buffer.alloc(${bytes}))`], {
    reject: false,
  });
  capMemory(child.pid);
  child.stdin.end('go');
  return !(await child).failed;
}
assert(
  (await fitsUnderCap(0.8 * CAP.bytes)) && !(await fitsUnderCap(1.2 * CAP.bytes)),
  'The cap on memory does not bind.',
);

await using stack = new AsyncDisposableStack();
stack.defer(setUp());

let commandPid: number | undefined;
async function open() {
  const onCommand = (pid: number) => {
    capMemory(pid);
    commandPid = pid;
  };
  const opened = await openInterfaces({ timeout: CAP.seconds * 1000, onCommand });
  capMemory(opened.workerPid, reservedBy(opened.workerPid));
  return opened;
}
let pawl = await open();

const peakOf = (pid?: number) => Math.round(sizeOf(pid, 'VmHWM') / 1e6);

async function attempt({ prepare, status, says }: (typeof CASES)[number]) {
  const send = prepare(pawl);
  commandPid = undefined;
  // This resets the worker's peak.
  writeFileSync(`/proc/${pawl.workerPid}/clear_refs`, '5');
  let commandPeak = 0;
  using _watch = setInterval(() => (commandPeak = Math.max(commandPeak, peakOf(commandPid))), 20);
  const began = performance.now();
  const late = sleep(CAP.seconds * 1000, { status: 'no answer in time', text: '' }, { ref: false });
  const answer = await Promise.race([
    send().catch((error: Error) => ({ status: 'an error', text: error.stack })),
    late,
  ]);
  const seconds = (performance.now() - began) / 1000;
  const workerPeak = peakOf(pawl.workerPid);
  const holds =
    answer.status === status && says.test(answer.text) && answer.text.length < LONGEST_ANSWER && workerPeak > 0;
  return { ...answer, seconds, commandPeak, workerPeak, holds };
}

console.log(
  `The command and the worker may each have ${CAP.bytes / 1e6} MB, and each answer may take ${CAP.seconds} s.\n`,
);
console.log(
  '| Input | Status | The answer says | Seconds | Command, MB | Worker, MB | Holds |\n|---|---|---|---|---|---|---|',
);
for (const one of CASES.filter(({ input }) => new RegExp(process.argv[2] ?? '').test(input))) {
  const { status, text, seconds, commandPeak, workerPeak, holds } = await attempt(one);
  const said = one.says.exec(text)?.[0].replace(/\s+/g, ' ') ?? '';
  const cells = [
    one.input,
    status,
    tail(said, 70),
    seconds.toFixed(1),
    commandPeak || '',
    workerPeak,
    holds ? 'yes' : '**no**',
  ];
  console.log(`| ${cells.join(' | ')} |`);
  if (holds) continue;
  process.exitCode = 1;
  console.error(
    `Expected ${one.status} and ${one.says}, in under ${LONGEST_ANSWER} characters. These ${text.length} came:\n${tail(text, 600)}\n`,
  );
  // A worker that died, or is still at it, must not fail the next row too.
  if (workerPeak > 0) process.kill(pawl.workerPid, 'SIGKILL');
  await pawl[Symbol.asyncDispose]();
  pawl = await open();
}
await pawl[Symbol.asyncDispose]();
