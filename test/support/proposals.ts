import { randomUUID } from 'node:crypto';
import { Client, Connection } from '@temporalio/client';
import { afterAll, beforeAll, expect } from 'vitest';
import { FEW_SAMPLES } from './counter.ts';
import { until } from './pawl.ts';
import { standingPawl } from './standing.ts';

export const record = (title, date = '2017-06-30') => `# ${title}\n\nStatus: Pending\nDate: ${date}\n`;

/** A standing pawl, driven by Temporal's own client. */
export function sharedPawl(env = {}) {
  const pawl = standingPawl(env);
  let connection;
  const shared = {
    ...pawl,
    client: undefined,
    recordOf: (id) => JSON.parse(pawl.stored(`runs/${id}/report.json`)),
    /** Runs a workflow to its end, and resolves to its record. */
    async execute(type, input) {
      const workflowId = `${type}-${randomUUID()}`;
      await shared.client.workflow.execute(type, { workflowId, taskQueue: 'pawl', args: [input] }).catch(() => {});
      return shared.recordOf(workflowId);
    },
    /** Resolves to the record of a run that goes on to wait for a person. */
    async result(type, input) {
      const workflowId = `${type}-${randomUUID()}`;
      await shared.client.workflow.start(type, { workflowId, taskQueue: 'pawl', args: [input] });
      await until(() => expect(JSON.parse(pawl.stored(`runs/${workflowId}/status.json`)).outcome).not.toBe('running'));
      return shared.recordOf(workflowId);
    },
    queue: (repo) => shared.execute('scan', { repo, queue: true }),
    async decide(action, id, input = {}) {
      const handle = shared.client.workflow.getHandle(id);
      const answer = await handle.executeUpdate(action, { args: [{ by: 'a test', ...input }] });
      if (answer.accepted) await handle.result();
      return answer;
    },
  };
  beforeAll(async () => {
    connection = await Connection.connect({ address: pawl.server().address });
    shared.client = new Client({ connection });
  });
  afterAll(() => connection?.close());
  return shared;
}

/** A project whose benchmark each candidate makes 100 ms faster. */
export const BENCHMARK = {
  files: { 'src/app': 'ms=1000\n', 'bench.sh': '. src/app; echo METRIC ms=$ms' },
  config: {
    scope: { allow: ['src/**'] },
    fitness: { command: { run: 'sh bench.sh', metrics: { ms: { goal: 'min' } } }, samples: FEW_SAMPLES },
    agents: {
      script: { kind: 'command', run: 'echo "ms=\\$((ms - 100))" >> src/app; echo "Save step $PAWL_CANDIDATE"' },
    },
    roles: { builder: ['script'] },
    parallel: 1,
  },
};
