// Takes a step's time and memory from outside its sandbox, where its code cannot reach. Node cannot ask the kernel for
// the totals of a child that has ended, so this looks at the processes while they run.

import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { sum } from '../../../domain/lists.ts';
import { PROCESS } from '../../../domain/measurement/command.ts';
import type { Values } from '../../../domain/measurement/samples.ts';
import { unlessThrown } from '../../../platform/errors.ts';

interface Usage {
  cpuMs: number;
  kilobytes: number;
}

/** It looks ever less often, and so misses at most the last fiftieth of a long run. */
const pauseAfter = (elapsedMs: number) => Math.min(Math.max(10, elapsedMs / 50), 200);

/** `/proc` counts in hundredths of a second on every architecture. */
const TICK_MS = 10;

/** Tells whether a process descends from `first`. Ask for parents before their children. */
function family(first: number) {
  const members = new Set([first]);
  return (pid: number, parent: number) => (members.has(parent) ? members.add(pid) : members).has(pid);
}

function watchOnLinux(first: number): () => Usage {
  const isMember = family(first);
  const strangers = new Set<number>();
  const read = (pid: number, file: string) => unlessThrown(() => readFileSync(`/proc/${pid}/${file}`, 'latin1')) ?? '';
  return () => {
    const own: { ticks: number; status: string }[] = [];
    const pids = readdirSync('/proc')
      .map(Number)
      .filter((pid) => pid && !strangers.has(pid));
    // Ids begin again at the bottom when they run out.
    for (const pid of pids.sort((a, b) => Number(a < first) - Number(b < first) || a - b)) {
      // The fields after the name, which may hold anything: the parent is the second, and four times begin at the twelfth.
      const fields = read(pid, 'stat')
        .replace(/^.*\) /s, '')
        .split(' ')
        .map(Number);
      if (isMember(pid, fields[1] ?? 0)) own.push({ ticks: sum(fields.slice(11, 15)), status: read(pid, 'status') });
      else strangers.add(pid);
    }
    const each = (field: RegExp) => own.map(({ status }) => Number(field.exec(status)?.[1] ?? 0));
    // The kernel remembers the peak of each process, so that one between two looks is seen too.
    const kilobytes = Math.max(sum(each(/^RssAnon:\s*(\d+)/m)), ...each(/^VmHWM:\s*(\d+)/m));
    return { cpuMs: TICK_MS * sum(own.map(({ ticks }) => ticks)), kilobytes };
  };
}

function watchOnMac(first: number): () => Promise<Usage> {
  const isMember = family(first);
  return async () => {
    const { stdout } = await execa('/bin/ps', ['-A', '-S', '-o', 'pid=,ppid=,rss=,time='], { lines: true });
    const rows = stdout.map((line) => line.trim().split(/[ :]+/).map(Number));
    const own = rows.filter(([pid = 0, parent = 0]) => isMember(pid, parent));
    const seconds = own.map((row) => row.slice(3).reduce((total, part) => 60 * total + part, 0));
    return { cpuMs: 1000 * sum(seconds), kilobytes: sum(own.map(([, , kilobytes = 0]) => kilobytes)) };
  };
}

async function measure(pid: number, exited: Promise<unknown>): Promise<Values> {
  const began = performance.now();
  const over = new AbortController();
  const wallMs = exited.then(() => {
    over.abort();
    return performance.now() - began;
  });
  const look = process.platform === 'linux' ? watchOnLinux(pid) : watchOnMac(pid);
  const most: Usage = { cpuMs: 0, kilobytes: 0 };
  while (await sleep(pauseAfter(performance.now() - began), true, { signal: over.signal }).catch(() => false)) {
    const { cpuMs, kilobytes } = await look();
    most.cpuMs = Math.max(most.cpuMs, cpuMs);
    most.kilobytes = Math.max(most.kilobytes, kilobytes);
  }
  return {
    [PROCESS.wallMs]: await wallMs,
    [PROCESS.cpuMs]: most.cpuMs,
    [PROCESS.peakMemoryMb]: (1024 * most.kilobytes) / 1e6,
  };
}

/** `follow` is a step's `onStart`. */
export function createMeter() {
  const usage = Promise.withResolvers<Values>();
  // Nobody reads the meter of a step that failed.
  usage.promise.catch(() => {});
  return {
    follow: (pid: number, exited: Promise<unknown>) => usage.resolve(measure(pid, exited)),
    read: () => usage.promise,
  };
}
