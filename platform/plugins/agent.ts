import type { z } from 'zod';
import type { Audit } from '../../domain/audits.ts';
import type { Reason, ReasonCode } from '../../domain/reasons.ts';
import { UNKNOWN_USAGE, type Usage } from '../../domain/usage.ts';
import type { Checkout } from '../confinement/types.ts';
import type { RunCheckouts, RunCommits, RunConfig, RunSandbox } from '../runs/run.ts';

/** One call of one agent. Builders and writers edit the checkout; for the other roles it is read-only. */
export interface AgentCall {
  run: RunConfig & RunCommits & RunSandbox & RunCheckouts;
  role: 'builder' | 'writer' | 'judge' | 'validator' | 'reviewer' | 'analyst';
  prompt: string;
  checkout: Pick<Checkout, 'root' | 'dir' | 'readable'>;
  /** Variables for a `command` agent, such as `PAWL_CANDIDATE`. */
  env?: Record<string, string>;
  /** The shape that the reply must have. */
  reply?: z.ZodType;
  maxOutputTokens?: number;
  /** What the prompt says in words, for a builder that reads none. `tried` holds the summaries of earlier attempts. */
  facts?: { audits: Audit[]; tried: string[] };
  /** The module that applies the measured target's recipes, if it has any. */
  recipes?: string;
  signal?: AbortSignal;
}

export interface Failure {
  reason: Reason;
  /** Worth another call, as a 429 or a 500 is. */
  transient: boolean;
}

export type AgentResult = { usage: Usage; transcript: string } & (
  | {
      status: 'answered';
      /** The agent's last message. A builder's first line is shown as its summary, and never believed. */
      text: string;
      /** Parsed by the call's `reply`. */
      reply?: unknown;
      /** Its output reads like a spent quota or an outage. If it also changed nothing, this is why, and not `empty`. */
      ifEmpty?: Failure;
    }
  /** It has nothing left to try. */
  | { status: 'exhausted' }
  | ({ status: 'failed' } & Failure)
);

export const canWrite = ({ role }: AgentCall) => role === 'builder' || role === 'writer';

/** Makes one attempt with a configured agent. Its failure is a result; only cancellation and pawl's own faults throw. */
export type CallAgent = (name: string, call: AgentCall) => Promise<AgentResult>;

export const failure = (code: ReasonCode, message: string, transient = false): Failure => ({
  reason: { code, message },
  transient,
});

export const failed = (why: Failure, transcript = '', usage = UNKNOWN_USAGE): AgentResult => ({
  status: 'failed',
  ...why,
  transcript,
  usage,
});

/** A call as it is stored for people to read. */
export const transcriptOf = (prompt: string, { transcript }: AgentResult) =>
  `${prompt}\n${'='.repeat(80)}\n${transcript}`;
