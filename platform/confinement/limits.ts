import { readdirSync, readFileSync, statfsSync } from 'node:fs';
import { totalmem } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import type { ConfinementConfig } from '../../config/confinement.ts';
import { sum } from '../../domain/lists.ts';
import { unlessThrown } from '../errors.ts';
import type { Plan, StepHandle } from './sandbox.ts';

/** Says which limit a step has passed, if any. */
export type Gauge = () => Promise<string | undefined>;

const MB = 1e6;
/** With less room than this it is the disk that is at fault, and not the step. */
const LEAST_DISK_MB = 1000;

const passed = (what: string, key: keyof ConfinementConfig) =>
  `pawl ended this step: it ${what}, the limit in confinement.${key}.`;

/** Undefined if the process has gone, or keeps this file to itself. */
const readProcess = (dir: string, file: string) => unlessThrown(() => readFileSync(join(dir, file), 'latin1'));

const totalOf = (text: string, fields: RegExp) => sum([...text.matchAll(fields)].map(([, amount]) => Number(amount)));

/** Pages of files are left out, since the kernel can take them back. */
const RESIDENT = /^(?:RssAnon|RssShmem|VmSwap):\s*(\d+)/gm;
const PROPORTIONAL = /^(?:Pss_Anon|Pss_Shmem|SwapPss):\s*(\d+)/gm;

/** Of the container, if there is one. */
const machineMemory = () => Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);

/** Counts the processes and the memory of a sandbox on Linux. `root` is its file system, as this process sees it. */
function excessOfProcesses(root: string, config: ConfinementConfig): string | undefined {
  const { maxProcesses, maxMemoryMb = Math.round((0.75 * machineMemory()) / MB) } = config;
  const proc = join(root, 'proc');
  const names = unlessThrown(() => readdirSync(proc)) ?? [];
  const processes = names
    .filter((name) => /^\d+$/.test(name))
    .map((pid) => ({ dir: join(proc, pid), status: readProcess(join(proc, pid), 'status') ?? '' }));
  if (sum(processes.map(({ status }) => totalOf(status, /^Threads:\s*(\d+)/gm))) > maxProcesses)
    return passed(`had more than ${maxProcesses} processes and threads`, 'maxProcesses');

  // Files in /dev/shm are memory that no process need hold.
  const shared = unlessThrown(() => statfsSync(join(root, 'dev/shm')));
  const inFiles = shared ? (shared.blocks - shared.bfree) * shared.bsize : 0;
  const fits = (kilobytes: number[]) => inFiles + 1024 * sum(kilobytes) <= maxMemoryMb * MB;
  if (fits(processes.map(({ status }) => totalOf(status, RESIDENT)))) return undefined;
  // That sum counts a page once for each fork that shares it. The exact one is slow to get.
  const exact = processes.map(
    ({ dir, status }) => totalOf(readProcess(dir, 'smaps_rollup') ?? '', PROPORTIONAL) || totalOf(status, RESIDENT),
  );
  return fits(exact) ? undefined : passed(`used more than ${maxMemoryMb} MB of memory`, 'maxMemoryMb');
}

async function bytesWrittenSince(stamp: string, dirs: string[]) {
  const args = [...dirs, '-type', 'f', '-cnewer', stamp, '-exec', 'du', '-k', '{}', '+'];
  // Files come and go while it looks.
  const { stdout } = await execa('find', args, { reject: false, stderr: 'ignore' });
  return 1024 * totalOf(stdout, /^(\d+)\t/gm);
}

/**
 * Free space is quick to read, but others use it too. So a step's files are added up only when so much has gone that
 * it could have passed its limit. `temp` was last changed when the step began.
 */
function diskGauge({ temp, write }: Plan, config: ConfinementConfig): Gauge {
  const free = () => {
    const { bavail, bsize } = statfsSync(temp);
    return bavail * bsize;
  };
  const { maxDiskMb = Math.max(LEAST_DISK_MB, Math.round(free() / 2 / MB)) } = config;
  let suspicious = free() - maxDiskMb * MB;
  return async () => {
    const now = free();
    if (now >= suspicious) return undefined;
    const left = maxDiskMb * MB - (await bytesWrittenSince(temp, [temp, ...write.map(({ real }) => real)]));
    if (left < 0) return passed(`wrote more than ${maxDiskMb} MB to disk`, 'maxDiskMb');
    suspicious = now - left;
    return undefined;
  };
}

/** Make it before the step starts. */
export function createGauge(plan: Plan, config: ConfinementConfig) {
  const disk = diskGauge(plan, config);
  return async (step: StepHandle) => {
    const root = await step.root?.();
    return (root && excessOfProcesses(root, config)) || disk();
  };
}
