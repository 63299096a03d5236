import { resolve } from 'node:path';
import type { WorkflowHandle } from '@temporalio/client';
import { idFor, startRun } from '../client/control.ts';
import { INPUTS } from '../client/inputs.ts';
import { loadConfig, type Need } from '../config/load.ts';
import { undecidedWork } from '../domain/claims.ts';
import { parseInput } from '../domain/inputs.ts';
import type { RunRecord } from '../domain/record.ts';
import { findRepository } from '../platform/git/repository.ts';
import { readRecord } from '../platform/runs/records.ts';
import { type Followed, follow } from './follow.ts';
import type { RunOptions } from './options.ts';
import { exitStatusOf, printResult } from './result.ts';
import { openSession, type Session } from './session.ts';
import { print, printJson } from './terminal.ts';

const INTERRUPTED = 130;

/** What a command adds to the way that a result is shown. */
export interface Presentation {
  json?: boolean;
  /** Prints a workflow's own findings, above the lines that all share. */
  show?(record: RunRecord): void;
}

type Following = Presentation & { id: string };

function describeStop(stop: Exclude<Followed, { ending: 'result' }>): string {
  if (stop.ending === 'held') return `pawl: ${stop.why}\nThe run is held.`;
  return stop.isPaused ? 'The run is paused.' : 'Temporal did not answer, so the run is not paused.';
}

/** Follows a run to its result, prints that, and sets the exit status. Undefined if it is held or interrupted first. */
export async function followToResult(session: Session, handle: WorkflowHandle, { id, json, show }: Following) {
  const followed = await follow(session, handle, id, json ? process.stderr : process.stdout);
  if (followed.ending !== 'result') {
    const isHeld = followed.ending === 'held';
    const advice = `\`pawl resume ${id}\` goes on, and \`pawl cancel ${id}\` ends it.`;
    print(`\n${describeStop(followed)} ${advice}`, process.stderr);
    const soFar = await readRecord(session.store, id).catch(() => undefined);
    if (soFar && undecidedWork(soFar))
      print(`\`pawl approve ${id} --apply\` ends it too, and takes what it has kept.`, process.stderr);
    if (soFar && isHeld && json) printJson(soFar);
    process.exitCode = isHeld ? 1 : INTERRUPTED;
    return undefined;
  }
  const { record } = followed;
  if (json) printJson(record);
  else {
    if (!record.failure) show?.(record);
    printResult(record, session.store);
  }
  if (record.outcome === 'failed' || record.outcome === 'cancelled')
    process.exitCode = exitStatusOf(record.failure?.code);
  // With nothing to wait for, the workflow closes now; it should not be left open for want of a worker.
  if (record.phase === 'finished') await Promise.race([handle.result().catch(() => {}), session.stopRequested]);
  return record;
}

/** Starts a workflow with this input and follows it to its result. */
export async function startAndFollow(type: string, input: object, options: Partial<Following>) {
  const id = idFor(type, options.id);
  await using session = await openSession();
  const handle = await startRun(session, type, input, id);
  print(`Started ${id}.`, options.json ? process.stderr : process.stdout);
  return await followToResult(session, handle, { ...options, id });
}

type Start = { needs?: Need[]; input?: object };

/** Runs a workflow on a repository. A bad input, repository or config is refused before anything is started. */
export async function runWorkflow(type: keyof typeof INPUTS, options: RunOptions & Presentation, start: Start) {
  const { needs, input } = start;
  parseInput(INPUTS[type], { repo: options.repo, config: options.config, ...input });
  const { project: repo } = await findRepository(resolve(options.repo));
  const config = options.config && resolve(options.config);
  await loadConfig(repo, config, needs);
  return startAndFollow(type, { repo, config, ...input }, options);
}
