import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { z } from 'zod';
import { inboxOf, listRuns, readRecord, requireRecord } from '../activities/runs/records.ts';
import { openStore } from '../activities/store/index.ts';
import { pawlHome } from '../config/home.ts';
import type { DecisionInput } from '../domain/approval.ts';
import { FuseInput } from '../domain/fusion/inputs.ts';
import { PublishInput } from '../domain/gates.ts';
import { EvolveInput, ExperimentInput, parseInput, RunInput } from '../domain/inputs.ts';
import { ScanInput } from '../domain/proposals/input.ts';
import { QUEUES } from '../domain/queues.ts';
import { ReviewInput } from '../domain/quorum/inputs.ts';
import { PawlError } from '../domain/reasons.ts';
import type { RunRecord } from '../domain/record.ts';
import { unservedQueues } from '../workers/presence.ts';
import { connectTemporal } from '../workers/temporal.ts';
import { idFor, openWorkflow, sendDecision, startRun, steer } from './control.ts';

export type { Approval, DecisionInput } from '../domain/approval.ts';
export type { Candidate } from '../domain/candidate.ts';
export { PawlError } from '../domain/reasons.ts';
export type { RunRecord, RunStatus } from '../domain/record.ts';

const INPUTS = {
  baseline: RunInput,
  experiment: ExperimentInput,
  evolve: EvolveInput,
  fuse: FuseInput,
  review: ReviewInput,
  scan: ScanInput,
  publish: PublishInput,
};

export type Workflow = keyof typeof INPUTS;
export type InputOf<Type extends Workflow> = z.input<(typeof INPUTS)[Type]>;
export type Pawl = Awaited<ReturnType<typeof connect>>;

const POLL_MS = 250;

/** Connects to the Temporal server and the store that the `pawl` command would use. It runs no worker. */
export async function connect({ home = pawlHome() }: { home?: string } = {}) {
  const store = await openStore(resolve(home));
  const temporal = await connectTemporal(resolve(home));
  async function ensureWorker() {
    if ((await unservedQueues(temporal, [QUEUES.main])).length > 0)
      throw new PawlError('refused', 'No worker is up. Start `pawl up` or `pawl worker`.');
  }
  const connected = { client: temporal.client, store, ensureWorker };

  return {
    /** Resolves to the run's id, as soon as Temporal has it. */
    async start<Type extends Workflow>(type: Type, input: InputOf<Type>, { id }: { id?: string } = {}) {
      if (!Object.hasOwn(INPUTS, type))
        throw new PawlError('bad-input', `There is no workflow "${type}" (${Object.keys(INPUTS).join(', ')}).`);
      parseInput(INPUTS[type], input);
      await ensureWorker();
      const sent = 'repo' in input ? { ...input, repo: resolve(input.repo) } : input;
      return (await startRun(connected, type, sent, idFor(type, id))).workflowId;
    },

    /** Resolves once the run has its result, which may be a failure, or may still wait for a person. */
    async result(id: string, { signal }: { signal?: AbortSignal } = {}): Promise<RunRecord> {
      for (; ; await sleep(POLL_MS, undefined, { signal })) {
        // Temporal is asked first, since the record of a closed workflow is final.
        const [open] = await Promise.allSettled([openWorkflow(connected, id)]);
        const record = await readRecord(store, id);
        if (record && record.outcome !== 'running') return record;
        if (open.status === 'rejected') throw open.reason;
      }
    },

    record: (id: string) => requireRecord(store, id),
    runs: () => listRuns(store),
    inbox: async () => inboxOf(await listRuns(store)),
    approve: (id: string, input: DecisionInput = {}) => sendDecision(connected, 'approve', id, input),
    reject: (id: string, input: Omit<DecisionInput, 'apply'> = {}) => sendDecision(connected, 'reject', id, input),
    pause: async (id: string) => void (await steer(connected, id, 'pause')),
    resume: async (id: string) => void (await steer(connected, id, 'resume')),
    hint: async (id: string, text: string) => void (await steer(connected, id, 'hint', text)),
    cancel: async (id: string) => void (await (await openWorkflow(connected, id)).cancel()),
    close: async () => void (await temporal[Symbol.asyncDispose]()),
    [Symbol.asyncDispose]: temporal[Symbol.asyncDispose],
  };
}
