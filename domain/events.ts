import { z } from 'zod';

export const EventCode = z.enum([
  'notice', // something the user should know, such as uncommitted work that is not measured
  'baseline',
  'kept',
  'discarded',
  'escalated',
  'dropped',
  'gate-failed',
  'retry',
  'rebased',
  'fallback',
  'exhausted',
  'total',
  'held', // a step kept failing, and the run waits for `resume`
  'blocked', // a step waits for a lock that another run holds
  'paused',
  'resumed',
  'waiting',
  'approved',
  'rejected',
  'expired',
  'ignored',
  'applied',
  'published',
  'closed',
  'cancelled',
  'failed',
]);
export type EventCode = z.infer<typeof EventCode>;

/** An event as a step reports it; the journal adds the time. */
export const Notice = z.object({ code: EventCode, message: z.string(), candidate: z.int().optional() });
export type Notice = z.infer<typeof Notice>;

export const RunEvent = Notice.extend({ at: z.iso.datetime() });
export type RunEvent = z.infer<typeof RunEvent>;
