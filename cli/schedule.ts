import { resolve } from 'node:path';
import {
  type Client,
  ScheduleAlreadyRunning,
  type ScheduleDescription,
  ScheduleNotFoundError,
} from '@temporalio/client';
import { z } from 'zod';
import { INPUTS } from '../client/inputs.ts';
import { loadConfig, type Need } from '../config/load.ts';
import { parseInput } from '../domain/inputs.ts';
import { QUEUES } from '../domain/queues.ts';
import { PawlError } from '../domain/reasons.ts';
import { unlessThrown } from '../platform/errors.ts';
import { findRepository } from '../platform/git/repository.ts';
import { repositoryKey } from '../platform/runs/context.ts';
import { unservedQueues } from '../workers/presence.ts';
import type { RunOptions } from './options.ts';
import { observedFile } from './scan.ts';
import { openSession } from './session.ts';
import { print, printJson, printRow, printTable } from './terminal.ts';

interface ScheduleOptions extends RunOptions {
  at?: string;
  cron?: string;
  timeZone?: string;
  iterations?: number;
  observed?: string[];
}

/** The usual times lie outside the hours that a change of the clocks skips or repeats. */
const JOBS = {
  scan: { workflowType: 'scan', at: '06:00', needs: [] as Need[] },
  evolve: { workflowType: 'nightly', at: '22:00', needs: ['fitness', 'builder'] as Need[] },
};
type Job = keyof typeof JOBS;

/** Marks a schedule as pawl's, and keeps its time in the user's words. */
const Memo = z.object({ pawl: z.object({ job: z.string(), repo: z.string(), when: z.string() }) });

/** Each of its runs is named by it and the time. */
const ScheduleId = z.string().regex(/^\w[\w-]{0,69}$/, '--id takes up to 70 letters, digits, "-" and "_"');

function cronOf(time: string): string {
  const [, hour, minute] = /^([01]?\d|2[0-3]):([0-5]\d)$/.exec(time) ?? [];
  if (!hour) throw new PawlError('bad-input', `--at takes a time from 00:00 to 23:59, not "${time}".`);
  return `${Number(minute)} ${Number(hour)} * * *`;
}

function zoneOf(wanted: string | undefined): string {
  const zone = unlessThrown(() => new Intl.DateTimeFormat('en', { timeZone: wanted }).resolvedOptions().timeZone);
  if (zone && /^[A-Z]/.test(zone) && zone !== 'Etc/Unknown') return zone;
  const named = wanted ? `"${wanted}"` : "This machine's time zone";
  throw new PawlError('bad-input', `${named} is not known. Give --time-zone a name such as Europe/Berlin.`);
}

function inputOf(job: Job, { iterations, observed }: ScheduleOptions) {
  if (job === 'scan' ? iterations : observed)
    throw new PawlError('bad-input', '--iterations is for evolve, and --observed is for scan.');
  return job === 'scan' ? { queue: true, observed: observed?.map(observedFile) } : { iterations };
}

function summaryOf({ scheduleId, memo, spec, state, info }: ScheduleDescription) {
  return {
    id: scheduleId,
    ...Memo.parse(memo).pawl,
    timeZone: spec.timezone,
    next: state.paused ? undefined : info.nextActionTimes[0]?.toISOString(),
    started: info.numActionsTaken,
    /** The run before was still at work. */
    skipped: info.numActionsSkippedOverlap,
    /** Temporal was not running. */
    missed: info.numActionsMissedCatchupWindow,
  };
}

const localTime = ({ next, timeZone }: ReturnType<typeof summaryOf>) =>
  next
    ? new Date(next).toLocaleString('sv', { timeZone: timeZone || 'UTC', dateStyle: 'short', timeStyle: 'short' })
    : 'none';

/** One of pawl's schedules. Others in the same namespace are none of its business. */
async function describe(client: Client, id: string) {
  const schedule = await client.schedule
    .getHandle(id)
    .describe()
    .catch((error) => (error instanceof ScheduleNotFoundError ? undefined : Promise.reject(error)));
  return schedule && Memo.safeParse(schedule.memo).success ? summaryOf(schedule) : undefined;
}

export async function createSchedule(job: Job, options: ScheduleOptions) {
  const { workflowType, needs, at } = JOBS[job];
  const time = options.at ?? at;
  const when = options.cron ?? time;
  const spec = { cronExpressions: [options.cron ?? cronOf(time)], timezone: zoneOf(options.timeZone) };
  const { project: repo } = await findRepository(resolve(options.repo));
  const config = options.config && resolve(options.config);
  const input = { repo, config, ...inputOf(job, options) };
  parseInput(INPUTS[job], input);
  await loadConfig(repo, config, needs);
  const id = parseInput(ScheduleId, options.id ?? `${job}-${repositoryKey(repo)}`);

  await using session = await openSession();
  const handle = await session.client.schedule
    .create({
      scheduleId: id,
      spec,
      action: { type: 'startWorkflow', workflowType, workflowId: id, taskQueue: QUEUES.main, args: [input] },
      // A night that was slept through is not made up for by whichever command next starts the server.
      policies: { overlap: 'SKIP', catchupWindow: '1 hour' },
      memo: { pawl: { job, repo, when } } satisfies z.infer<typeof Memo>,
    })
    .catch((error) => {
      const advice = `\`pawl schedule remove ${id}\` makes way for another.`;
      if (error instanceof ScheduleAlreadyRunning)
        throw new PawlError('bad-input', `There is already a schedule "${id}". ${advice}`);
      // The client's way to say that the server finds the times invalid.
      if (error instanceof TypeError)
        throw new PawlError('bad-input', `Temporal does not take this schedule: ${error.message}`);
      throw error;
    });
  const schedule = summaryOf(await handle.describe());
  const runs = job === 'scan' ? 'scan --queue' : job;
  if (options.json) printJson(schedule);
  else printRow(id, `${runs} at ${when}, ${spec.timezone}; next: ${localTime(schedule)}`, 'bold');
  if ((await unservedQueues(session.temporal)).length > 0)
    print('No worker is up. A schedule runs only while `pawl up` does.', process.stderr);
}

export async function listSchedules({ json }: { json?: boolean }) {
  await using session = await openSession();
  const all = await Array.fromAsync(session.client.schedule.list());
  const ours = all.filter(({ memo }) => Memo.safeParse(memo).success);
  const described = await Promise.all(ours.map(({ scheduleId }) => describe(session.client, scheduleId)));
  const schedules = described.filter((schedule) => schedule !== undefined);
  if (json) return printJson(schedules);
  if (schedules.length === 0) return print('There are no schedules. `pawl schedule create scan` makes one.');
  const rows = schedules.map((schedule) => {
    const { id, job, when, timeZone, started, skipped, missed, repo } = schedule;
    return [id, job, `${when} ${timeZone}`, localTime(schedule), started, skipped, missed, repo].map(String);
  });
  printTable([['SCHEDULE', 'RUNS', 'WHEN', 'NEXT', 'STARTED', 'SKIPPED', 'MISSED', 'PROJECT'], ...rows]);
}

export async function removeSchedule(id: string) {
  await using session = await openSession();
  if (!(await describe(session.client, id)))
    throw new PawlError('bad-input', `pawl has no schedule "${id}". \`pawl schedule\` lists them.`);
  await session.client.schedule.getHandle(id).delete();
  print(`${id} is removed. Runs that it started go on.`);
}
