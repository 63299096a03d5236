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
  /** Decides what it reaches unless the config grants more: an `agent` its model, `setup` the outside, others nothing. */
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
  /** For a candidate's `setup`, in place of the outside: what the start's `reached`. */
  hosts?: string[];
  stdin?: string;
  timeoutMs: number;
  /** Ends the step, which then rejects with the signal's reason. One that has already exited gives its result. */
  signal?: AbortSignal;
  /** For a caller that parses `stdout`, which a mask could change. It gets that unmasked, and masks what it shows. */
  parsed?: boolean;
  /** Sees each line of stdout, masked unless that is `parsed`. Overlong lines are cut. */
  onLine?: (line: string) => void;
}

export interface Ending {
  /** Null if it was killed. */
  exitCode: number | null;
  timedOut: boolean;
  /** Names the limit on memory, processes or disk for which pawl ended it. This is also the last line of `stderr`. */
  exceeded?: string;
  /** The last megabyte of each stream, with secrets masked. */
  stdout: string;
  stderr: string;
}

export interface StepResult extends Ending {
  /** Each `host:port` to which it was let through. */
  reached: string[];
  /** The last connections that it was refused, each with its cause and remedy. These also end `stderr`. */
  refusals: string[];
  /** It reached nothing, and `PAWL_OFFLINE` kept it from a host that it would have. */
  cutOff: boolean;
}

export interface Listener extends AsyncDisposable {
  /** `http://127.0.0.1:PORT`, or `http://localhost:PORT`. */
  origin: string;
}

export interface Confinement {
  /** Nothing that the step started is alive when this settles. */
  run(step: Step): Promise<StepResult>;
  /** Starts a server, given `$PORT`, and resolves once it answers; else throws `unmeasurable` with its `stderr`. */
  serve(step: Step): Promise<Listener>;
  /** Replaces every known secret in a text. For all that comes from a step or a page. */
  mask(text: string): string;
  /** Leaves the settings of `copy`, which may be harmless. For what an agent or the user wrote without seeing them. */
  maskCredentials(text: string): string;
  /** Whether a text holds the whole of a credential that is too long to be there by chance. */
  holdsCredential(text: string): boolean;
}
