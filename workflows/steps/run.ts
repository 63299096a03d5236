import type { Config } from '../../config/schema.ts';
import type { Reason } from '../../domain/reasons.ts';
import type { ApprovalGate } from './approval.ts';
import type { Journal } from './journal.ts';
import type { Steering } from './steering.ts';

/** What every step of a workflow works with. */
export interface RunState {
  id: string;
  /** The commit that the run began on. */
  start: string;
  config: Config;
  journal: Journal;
  approval: ApprovalGate;
  steering: Steering;
  /** What a step does once it has used up its attempts: hold the run until `resume`, or throw. */
  onFailure: 'hold' | 'throw';
  /** Agents that this run calls no more, and why. */
  retired: Map<string, Reason | 'exhausted'>;
}

/** The same run, for work that it can do without. A step that keeps failing throws, and holds nothing. */
export const optional = (run: RunState): RunState => ({ ...run, onFailure: 'throw' });
