import type { CallAgent } from '../platform/plugins/agent.ts';
import type { Target } from '../platform/plugins/target.ts';
import type { Run } from '../platform/runs/run.ts';

/** One step of a run, as an activity hands it over. */
export interface Step {
  /** The same in each attempt at it. */
  id: string;
  run: Run;
  signal: AbortSignal;
  /** Those that the run measures. */
  targets: Target[];
  callAgent: CallAgent;
  /** Tries `work` again for as long as a disk is full or the store is out of reach. */
  retryDuringOutage<Value>(work: () => Promise<Value>): Promise<Value>;
}
