import type { Connection } from '@temporalio/client';
import { Runtime, Worker, type WorkerOptions } from '@temporalio/worker';
import { createActivities } from '../activities/index.ts';
import { patientStore } from '../activities/outages.ts';
import { QUEUES, type Queue, SEARCH_ATTRIBUTES } from '../domain/queues.ts';
import { createServices } from '../platform/runs/services.ts';
import { openStore } from '../platform/store/index.ts';
import { workflowBundle } from './bundle.ts';
import { keepPulse } from './health.ts';
import { createMetrics } from './metrics.ts';
import { observeRecords, observeSteps } from './observe.ts';
import { announce, workerIdentity } from './presence.ts';
import { connectNative } from './runtime.ts';
import { type Supervision, supervise } from './supervise.ts';
import type { Temporal } from './temporal.ts';

const KEYWORD = 2;

/** Agents mostly wait for a model, so many fit. Builds among them queue for the machine by themselves. */
const SLOTS: Record<Queue, number> = { [QUEUES.main]: 64, [QUEUES.agent]: 32, [QUEUES.measure]: 1 };

/** Whether the namespace has pawl's search attributes now. Some servers let only an operator add them. */
async function registerSearchAttributes({ client, namespace }: Temporal): Promise<boolean> {
  const operator = (client.connection as Connection).operatorService;
  try {
    const { customAttributes } = await operator.listSearchAttributes({ namespace });
    const missing = Object.values(SEARCH_ATTRIBUTES).filter((name) => !(name in customAttributes));
    const searchAttributes = Object.fromEntries(missing.map((name) => [name, KEYWORD]));
    if (missing.length > 0) await operator.addSearchAttributes({ namespace, searchAttributes });
    return true;
  } catch {
    return false;
  }
}

export interface RunningWorker extends AsyncDisposable {
  /** Settles when the worker has stopped; it rejects if the worker failed. */
  stopped: Promise<unknown>;
}

interface Options extends Supervision {
  home: string;
  queues: Queue[];
  standing: boolean;
  /** How many steps of the queue `pawl-agent` run at once. */
  slots?: number;
}

export async function startWorker(
  temporal: Temporal,
  { home, queues, standing, slots = SLOTS[QUEUES.agent], ...supervision }: Options,
): Promise<RunningWorker> {
  await using stack = new AsyncDisposableStack();
  const store = patientStore(await openStore(home));
  const services = stack.use(await createServices(home, store));
  const { activities } = stack.use(
    createActivities(services, { home, searchable: await registerSearchAttributes(temporal) }),
  );
  const connection = await connectNative(temporal);
  stack.defer(() => connection.close());

  const workflowOptions = async (): Promise<Partial<WorkerOptions>> => ({
    workflowBundle: { code: await workflowBundle() },
    maxCachedWorkflows: 64,
    // How long a workflow waits for a worker that has died before another may take it.
    stickyQueueScheduleToStartTimeout: '2s',
  });
  const metrics = createMetrics(Runtime.instance().metricMeter);
  const supervised = supervise({ home, store, standing, ...supervision });
  const activity = standing ? [observeSteps(metrics), supervised, observeRecords(metrics, store)] : [supervised];
  const atOnce = { ...SLOTS, [QUEUES.agent]: slots };
  const workers = await Promise.all(
    queues.map(async (taskQueue) =>
      Worker.create({
        ...(taskQueue === QUEUES.main && (await workflowOptions())),
        connection,
        namespace: temporal.namespace,
        identity: workerIdentity(standing),
        taskQueue,
        activities,
        interceptors: { activity },
        maxConcurrentActivityTaskExecutions: atOnce[taskQueue],
        ...(taskQueue !== QUEUES.main && { maxConcurrentActivityTaskPolls: Math.min(2, atOnce[taskQueue]) }),
        maxHeartbeatThrottleInterval: '2s',
        shutdownGraceTime: '2 days',
      }),
    ),
  );
  const runs = workers.map((worker) => worker.run());
  stack.defer(async () => {
    for (const worker of workers) if (worker.getState() === 'RUNNING') worker.shutdown();
    await Promise.allSettled(runs);
  });
  if (standing) {
    stack.use(keepPulse(temporal, metrics.pulse));
    stack.use(announce(temporal, queues));
  }
  const resources = stack.move();
  return { stopped: Promise.all(runs), [Symbol.asyncDispose]: () => resources.disposeAsync() };
}
