import {
  ApplicationFailure,
  allHandlersFinished,
  CancellationScope,
  CancelledFailure,
  condition,
  continueAsNew,
  defineQuery,
  defineSignal,
  setDefaultSignalHandler,
  setHandler,
  TemporalFailure,
} from '@temporalio/workflow';
import type { z } from 'zod';
import type { Activities } from '../../activities/index.ts';
import { Name, parseInput } from '../../domain/inputs.ts';
import { PawlError, type Reason } from '../../domain/reasons.ts';
import type { RunStatus } from '../../domain/record.ts';
import { endedEarly } from '../../domain/status.ts';
import { type Caller, lightWork } from './activities.ts';
import { ApprovalGate } from './approval.ts';
import { reasonOf } from './failures.ts';
import { Journal, type JournalState } from './journal.ts';
import type { RunState } from './run.ts';
import { Steering, type SteeringState } from './steering.ts';

/** What a run hands to the one that continues it as new. */
export interface CarriedRun {
  journal: JournalState;
  steering: SteeringState;
  retired: [string, Reason | 'exhausted'][];
}

type Prepared = Awaited<ReturnType<Activities['prepareRun']>>;
type Preparation = Parameters<Activities['prepareRun']>[0];

interface Process<Schema extends z.ZodType> {
  schema: Schema;
  input: unknown;
  carried?: CarriedRun;
  /** What to prepare: a repository and what its config must hold, or the commit and config of an earlier run. */
  prepare(input: z.infer<Schema>): Omit<Preparation, 'run'> | { of: string };
}

async function prepare(caller: Caller, id: string, what: ReturnType<Process<z.ZodType>['prepare']>): Promise<Prepared> {
  const activities = lightWork(caller, 'Read the repository and the config');
  return 'of' in what ? activities.prepareFollowUp({ ...what, run: id }) : activities.prepareRun({ ...what, run: id });
}

/** Records how a run ended early, and gives the error that closes its workflow. */
async function abandon(journal: Journal, error: unknown): Promise<unknown> {
  const failure = CancellationScope.current().consideredCancelled ? undefined : reasonOf(error);
  journal.note(failure ? 'failed' : 'cancelled', failure?.message ?? 'The run was cancelled.');
  journal.update(endedEarly(journal.status, failure));
  // If the store is what failed, Temporal's history is the only place left to say so.
  await journal.flush().catch(() => {});
  return failure ? ApplicationFailure.nonRetryable(failure.message, failure.code) : new CancelledFailure('Cancelled.');
}

function listen(gate: ApprovalGate, steering: Steering) {
  const handlers = new Map<string, (payload: unknown) => void>(
    Object.entries({ ...gate.signals, ...steering.signals }),
  );
  // This one comes first. Signals that wait at the start, as after continue-as-new, then keep the order of their sending.
  setDefaultSignalHandler((name, payload) => {
    const handler = handlers.get(name) ?? (() => gate.ignore(name, 'this workflow has no signal of that name'));
    handler(payload);
  });
  for (const [name, handler] of handlers) setHandler(defineSignal<[unknown]>(name), handler);
}

/**
 * The frame of every workflow: it checks the input, answers signals and queries, prepares the run, and sees that any
 * ending is on record. `body` ends by setting the outcome, with `journal.update` or `approval.ask`, or by throwing.
 */
export async function withRun<Schema extends z.ZodType>(
  process: Process<Schema>,
  body: (run: RunState, input: z.infer<Schema>) => Promise<void>,
): Promise<RunStatus> {
  const { carried } = process;
  // The input is not checked yet, and a record of its refusal should still say which project it was for.
  const repo = Name.safeParse((process.input as { repo?: unknown } | null)?.repo).data ?? '';
  const journal = new Journal(repo, carried?.journal);
  const gate = new ApprovalGate(journal);
  const steering = new Steering(journal, gate, carried?.steering);
  setHandler(defineQuery<RunStatus>('status'), () => journal.status);
  listen(gate, steering);

  const caller = { steering, onFailure: 'hold' } as const;
  try {
    void journal.keepSaving((summary, input) => lightWork(caller, summary).saveJournal(input));
    const input = parseInput(process.schema, process.input);
    const { id } = journal.status;
    const what = carried ? { of: id } : process.prepare(input);
    const { repository, config, notices, searchable } = await prepare(caller, id, what);
    if (!carried) {
      journal.update({ repo: repository.project, startCommit: repository.head });
      journal.noteAll(notices);
      await journal.flush();
      steering.startClock();
    }
    if (searchable) journal.makeSearchable();
    const retired = new Map(carried?.retired);
    await body({ ...caller, id, start: repository.head, config, journal, approval: gate, retired }, input);
    journal.update({ phase: 'finished' });
    await CancellationScope.nonCancellable(() => condition(allHandlersFinished));
    await journal.flush();
    return journal.status;
  } catch (error) {
    // Anything else is continue-as-new, or a bug here: Temporal then keeps the workflow open until the code is mended.
    throw error instanceof PawlError || error instanceof TemporalFailure ? await abandon(journal, error) : error;
  }
}

/** Goes on in a workflow with an empty history. It gets the same input, and then `{ run, ...more }`. */
export async function continueRun({ journal, steering, retired }: RunState, input: unknown, more: object) {
  await journal.flush();
  const run: CarriedRun = { journal: journal.state, steering: steering.state, retired: [...retired] };
  return continueAsNew(input, { run, ...more });
}
