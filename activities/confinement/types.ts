/** A throwaway work tree of one commit. */
export interface Checkout {
  commit: string;
  /** The top of the work tree. */
  root: string;
  /** The project's folder: `root`, or a subfolder in a monorepo. Paths in the config are relative to it. */
  dir: string;
  /** What else a step in it must be able to read, such as git's objects. */
  readable: string[];
  /** A folder for what `setup` downloads outside the work tree, such as corepack's pnpm. Other steps only read it. */
  downloads?: string;
}

/** One program that runs untrusted code. */
export interface Step {
  /** Decides whether it has a network: `agent` and `setup` reach the outside, the others only if the config says so. */
  kind: 'agent' | 'recipe' | 'setup' | 'build' | 'check' | 'server' | 'benchmark';
  /** A string goes to `sh -c`. */
  command: string | string[];
  /** It starts in `dir` and may write below `root`. */
  checkout: Pick<Checkout, 'root' | 'dir' | 'readable' | 'downloads'>;
  readOnly?: boolean;
  readable?: string[];
  writable?: string[];
  env?: Record<string, string>;
  /** Variables, like `env`, whose values are masked in all output. */
  secrets?: Record<string, string>;
  /** URLs that it may reach although they are on this machine or a private network. */
  endpoints?: string[];
  stdin?: string;
  timeoutMs: number;
  /** Ends the step, which then rejects with the signal's reason. One that has already exited gives its result. */
  signal?: AbortSignal;
  /** Sees each line of stdout, masked. Overlong lines are cut. */
  onLine?: (line: string) => void;
}

export interface StepResult {
  /** Null if it was killed. */
  exitCode: number | null;
  timedOut: boolean;
  /** Names the limit on memory, processes or disk for which pawl ended it. This is also the last line of `stderr`. */
  exceeded?: string;
  /** The last megabyte of each stream, with secrets masked. */
  stdout: string;
  stderr: string;
}

export interface Listener extends AsyncDisposable {
  /** `http://127.0.0.1:PORT`, or `http://localhost:PORT`. */
  origin: string;
}

export interface Confinement {
  /** Nothing that the step started is alive when this settles. */
  run(step: Step): Promise<StepResult>;
  /** Starts a server, given `$PORT`, and resolves once it answers; else throws `unmeasurable` with its output. */
  serve(step: Step): Promise<Listener>;
  /** An HTTP proxy for a browser: it reaches the outside and granted endpoints, and nothing else on this machine. */
  browserProxy(): Promise<Listener>;
  /** Replaces every known secret in a text. */
  mask(text: string): string;
}
