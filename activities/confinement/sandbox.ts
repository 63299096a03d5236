import type { ChildProcess } from 'node:child_process';
import type { Access } from './network.ts';
import type { Trail } from './paths.ts';

/** A step, as a sandbox needs it. */
export interface Plan {
  argv: string[];
  cwd: string;
  /** The step's variables, once the sandbox has said where its folders and its proxy are. */
  env(places: { home: string; tmp: string; proxy?: string }): Record<string, string>;
  /** A private folder that holds `home` and `tmp`. */
  temp: string;
  read: Trail[];
  write: Trail[];
  /** Real paths. Of these, only what `read` and `write` name further down can be seen. */
  hidden: string[];
  /** Undefined for a step without any network. */
  access?: Access;
  /** A port on which the step will listen, and which the host must reach. */
  port?: number;
}

export interface Started {
  child: ChildProcess;
  /** Once this has settled and `child` has exited, the step and all that it started are dead. */
  kill(): Promise<void> | void;
}

/** Prepares a plan, and returns what starts it on three descriptors. What must be closed afterwards goes on `cleanup`. */
export type Sandbox = (plan: Plan, cleanup: AsyncDisposableStack) => Promise<(stdio: number[]) => Started>;

export const OPT_OUT = 'To run agent-written code unconfined, set confinement.enabled: false.';
