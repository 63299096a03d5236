import { ApplicationFailure, type Context } from '@temporalio/activity';
import type { ActivityInterceptorsFactory } from '@temporalio/worker';
import type { Activities } from '../activities/index.ts';
import { readPage } from '../platform/runs/records.ts';
import type { Store } from '../platform/store/store.ts';
import type { Metrics } from './metrics.ts';

const SAVE_JOURNAL = 'saveJournal' satisfies keyof Activities;

function endingOf(error: unknown, { cancellationDetails }: Context) {
  if (cancellationDetails?.cancelRequested) return { outcome: 'cancelled' };
  if (!(error instanceof ApplicationFailure && error.nonRetryable)) return { outcome: 'failed', error };
  return { outcome: 'finding', reason: error.type, detail: error.message };
}

/** Logs and counts each attempt at a step. It goes outside `supervise`, to see the failure that Temporal is told. */
export const observeSteps =
  (metrics: Metrics): ActivityInterceptorsFactory =>
  (context) => ({
    inbound: {
      async execute(input, next) {
        const began = performance.now();
        const ended = (ending: { outcome: string }) => {
          const { outcome } = ending;
          const durationMs = Math.round(performance.now() - began);
          context.log[outcome === 'failed' ? 'warn' : 'info']('Step ended', { ...ending, durationMs });
          metrics.step({ step: context.info.activityType, queue: context.info.taskQueue, outcome });
        };
        try {
          const result = await next(input);
          ended({ outcome: 'completed' });
          return result;
        } catch (error) {
          ended(endingOf(error, context));
          throw error;
        }
      },
    },
  });

/**
 * Logs a run's events, and counts its verdicts and spend, as they go on record. A replay saves no page, and a retry
 * that finds its page saved counts nothing. It goes inside `supervise`, since the store may keep it waiting.
 */
export const observeRecords =
  (metrics: Metrics, store: Store): ActivityInterceptorsFactory =>
  ({ info, log }) => ({
    inbound: {
      async execute(input, next) {
        if (info.activityType !== SAVE_JOURNAL) return next(input);
        const [{ page }] = input.args as Parameters<Activities[typeof SAVE_JOURNAL]>;
        const { id, workflow, spend } = page.status;
        const saved = (number: number) => readPage(store, id, number);
        if (info.attempt > 1 && (await saved(page.number))) return next(input);
        const before = page.number > 0 ? await saved(page.number - 1) : undefined;
        const result = await next(input);

        for (const { code, candidate, message } of page.events)
          log.info('Event', { event: code, candidate, detail: message });
        // An escalation's record repeats a candidate of the run that made it.
        if (workflow !== 'escalation') page.candidates.forEach(metrics.verdict);
        const earlier = new Map(Object.entries(before?.status.spend ?? {}));
        for (const [agent, total] of Object.entries(spend)) metrics.spent(agent, total, earlier.get(agent));
        return result;
      },
    },
  });
