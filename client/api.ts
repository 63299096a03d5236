/// <reference lib="esnext.disposable" preserve="true" />
// The package's public types. They rest on the domain alone, so that their declarations do too.
import type { z } from 'zod';
import type { Approval, DecisionInput } from '../domain/approval.ts';
import type { RunRecord, RunStatus } from '../domain/record.ts';
import type { INPUTS } from './inputs.ts';

export type { Candidate } from '../domain/candidate.ts';
export { PawlError } from '../domain/reasons.ts';
export type { Approval, DecisionInput, RunRecord, RunStatus };

export type Workflow = keyof typeof INPUTS;
export type InputOf<Type extends Workflow> = z.input<(typeof INPUTS)[Type]>;

export interface Pawl extends AsyncDisposable {
  /** Resolves to the run's id, as soon as Temporal has it. */
  start<Type extends Workflow>(type: Type, input: InputOf<Type>, options?: { id?: string }): Promise<string>;
  /**
   * Resolves once the run has its result, which may be a failure, or may still wait for a person. A run that is held
   * has a `failure` and is still `running`.
   */
  result(id: string, options?: { signal?: AbortSignal }): Promise<RunRecord>;
  /** The record as far as the run has come. */
  record(id: string): Promise<RunRecord>;
  /** Every run, the newest first. */
  runs(): Promise<RunStatus[]>;
  inbox(): Promise<{ waiting: RunStatus[]; running: RunStatus[] }>;
  /** With `apply`, it resolves once the branch exists. */
  approve(id: string, input?: DecisionInput): Promise<Approval>;
  reject(id: string, input?: Omit<DecisionInput, 'apply' | 'repo' | 'cwd'>): Promise<Approval>;
  /** Takes back the decision on a scan's proposal, which then waits again. */
  undo(id: string): Promise<void>;
  pause(id: string): Promise<void>;
  resume(id: string): Promise<void>;
  hint(id: string, text: string): Promise<void>;
  cancel(id: string): Promise<void>;
  close(): Promise<void>;
}

/** Connects to the Temporal server and the store that the `pawl` command would use. It runs no worker. */
export declare function connect(options?: { home?: string }): Promise<Pawl>;
