import type { Duplex } from 'node:stream';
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
  maxProcesses: number;
}

/** pawl's grip on a step that has started. */
export interface StepHandle {
  /** Once this has settled and the first process has exited, the step and all that it started are dead. */
  kill(): Promise<void> | void;
  /** The step's own file system, with a /proc of its processes, once it has one. */
  root?(): Promise<string | undefined>;
}

/** How to start a step in a sandbox. */
export interface Launch {
  argv: string[];
  env: Record<string, string>;
  cwd?: string;
  /** How many pipes to pawl follow its three standard descriptors. */
  pipes: number;
  handleOf(pipes: Duplex[]): StepHandle;
}

/** Prepares a plan. What must be closed afterwards goes on `cleanup`. */
export type Sandbox = (plan: Plan, cleanup: AsyncDisposableStack) => Promise<Launch>;

export const OPT_OUT = 'To run agent-written code unconfined, set confinement.enabled: false.';
