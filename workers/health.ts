import { PawlError } from '../domain/reasons.ts';
import type { Temporal } from './temporal.ts';

/** The gauge that says when Temporal last answered a worker. */
export const PULSE = 'pawl_worker_pulse_timestamp_seconds';

const PULSE_MS = 10_000;
const HEALTHY_SECONDS = 60;

/** Calls `beat` now, and whenever Temporal has answered again. */
export function keepPulse({ client, namespace }: Temporal, beat: () => void): Disposable {
  const ask = () => client.workflowService.describeNamespace({ namespace });
  beat();
  // A missed beat is the report, and the SDK logs why its polls fail.
  return setInterval(() => client.withDeadline(Date.now() + PULSE_MS, ask).then(beat, () => {}), PULSE_MS);
}

/** Throws unless the worker that serves its metrics at `address` is at work. */
export async function checkHealth(address: string) {
  const page = await fetch(`http://${address}/metrics`, { signal: AbortSignal.timeout(PULSE_MS) })
    .then((response) => response.text())
    .catch((error) => {
      const cause = (error.cause ?? error).message;
      throw new PawlError('internal', `No worker answers at ${address} (${cause}). Was it started with --metrics?`);
    });
  const last = new RegExp(`^${PULSE}(?:\\{.*\\})? (\\d+)$`, 'm').exec(page)?.[1];
  if (!last) throw new PawlError('internal', `What answers at ${address} is no worker of pawl's, or is not ready yet.`);
  const seconds = Math.floor(Date.now() / 1000) - Number(last);
  if (seconds > HEALTHY_SECONDS)
    throw new PawlError('internal', `The worker at ${address} last heard from Temporal ${seconds} s ago. See its log.`);
}
