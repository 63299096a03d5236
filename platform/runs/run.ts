import type { Config } from '../../config/schema.ts';
import type { Checkout, Confinement } from '../confinement/types.ts';
import type { Mirror } from '../git/mirror.ts';
import type { Repository } from '../git/repository.ts';
import type { GitView } from '../git/view.ts';
import type { Store } from '../store/store.ts';

/** What every activity of one run works with. An activity takes the run's id, and opens this. */
export interface Run {
  id: string;
  config: Config;
  /** The user's repository, as it was when the run began. */
  repository: Repository;
  mirror: Mirror;
  /** The ignore rules, attributes, filters and tags of the user's git, as they were then. */
  gitView(): Promise<GitView>;
  /** The commit that the run began on. */
  start: string;
  store: Store;
  /** A store key in this run's folder: `key('candidates', 3, 'patch.diff')`. */
  key(...parts: (string | number)[]): string;
  confinement: Confinement;
  /** The worker's folder for temporary files. No step can read it, and the next worker sweeps what a killed one left. */
  scratch: string;
  /** A clean checkout with its dependencies and nothing built. For the holder alone, until disposed. */
  checkout(commit: string, signal?: AbortSignal): Promise<DraftCheckout>;
  /** The same of the start, which all its holders share. No step may write to it. */
  startCheckout(signal?: AbortSignal): Promise<Checkout & AsyncDisposable>;
  /** A checkout after a clean build, reused while this worker has it. Throws `check-failed`. Take it outside any lock. */
  build(commit: string, signal?: AbortSignal): Promise<Checkout & AsyncDisposable>;
  /** The paths that differ between two commits, relative to the project's folder. */
  changedPaths(from: string, to: string): Promise<string[]>;
  /** A file of a commit, by its path in the project's folder. */
  readFile(commit: string, path: string): Promise<Buffer | undefined>;
  machine: Machine;
}

interface DraftCheckout extends Checkout, AsyncDisposable {
  /** The id of the tree that it holds now. */
  capture(): Promise<string>;
}

/** Keeps measurements apart from all other heavy work, across pawl's processes. Neither lock can be nested. */
export interface Machine {
  /** For a measurement: waits until nothing else is busy, and holds the rest back until disposed. */
  quiet(signal?: AbortSignal): Promise<Disposable>;
  /** For heavy work that may share the machine with other heavy work. */
  busy(signal?: AbortSignal): Promise<Disposable>;
}

/** What an activity factory is given. */
export interface Services {
  store: Store;
  openRun(id: string): Promise<Run>;
}
