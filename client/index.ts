import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pawlHome } from '../config/home.ts';
import { parseInput } from '../domain/inputs.ts';
import { QUEUES } from '../domain/queues.ts';
import { PawlError } from '../domain/reasons.ts';
import { inboxOf, listRuns, readRecord, requireRecord } from '../platform/runs/records.ts';
import { openStore } from '../platform/store/index.ts';
import { unservedQueues } from '../workers/presence.ts';
import { connectTemporal } from '../workers/temporal.ts';
import type * as api from './api.ts';
import { cancelRun, idFor, openWorkflow, startRun, steer } from './control.ts';
import { sendDecision } from './decisions.ts';
import { INPUTS } from './inputs.ts';
import { heldBecause } from './progress.ts';
import { undoDecision } from './undo.ts';

export { PawlError };

const POLL_MS = 250;

export const connect: typeof api.connect = async ({ home = pawlHome() } = {}) => {
  const store = await openStore(resolve(home));
  const temporal = await connectTemporal(resolve(home));
  const close = async () => temporal[Symbol.asyncDispose]();
  async function ensureWorker() {
    if ((await unservedQueues(temporal, [QUEUES.main])).length > 0)
      throw new PawlError('refused', 'No worker is up. Start `pawl up` or `pawl worker`.');
  }
  const connected = { client: temporal.client, store, ensureWorker };

  return {
    async start(type, input, { id } = {}) {
      if (!Object.hasOwn(INPUTS, type))
        throw new PawlError('bad-input', `There is no workflow "${type}" (${Object.keys(INPUTS).join(', ')}).`);
      parseInput(INPUTS[type], input);
      await ensureWorker();
      const sent = {
        ...(type === 'publish' && { cwd: process.cwd() }),
        ...input,
        repo: input.repo && resolve(input.repo),
      };
      return (await startRun(connected, type, sent, idFor(type, id))).workflowId;
    },

    async result(id, { signal } = {}) {
      for (; ; await sleep(POLL_MS, undefined, { signal })) {
        // Temporal is asked first, since the record of a closed workflow is final.
        const [open] = await Promise.allSettled([openWorkflow(connected, id)]);
        const record = await readRecord(store, id);
        if (record && record.outcome !== 'running') return record;
        if (open.status === 'rejected') throw open.reason;
        if (!record?.failure) continue;
        await ensureWorker();
        if (await heldBecause(open.value, await open.value.describe())) return record;
      }
    },

    record: (id) => requireRecord(store, id),
    runs: () => listRuns(store),
    inbox: async () => inboxOf(await listRuns(store)),
    approve: (id, input = {}) => sendDecision(connected, 'approve', id, { cwd: process.cwd(), ...input }),
    reject: (id, input = {}) => sendDecision(connected, 'reject', id, input),
    undo: (id) => undoDecision(connected, id),
    pause: (id) => steer(connected, id, 'pause'),
    resume: (id) => steer(connected, id, 'resume'),
    hint: (id, text) => steer(connected, id, 'hint', text),
    cancel: async (id) => void (await cancelRun(connected, id)),
    close,
    [Symbol.asyncDispose]: close,
  };
};
