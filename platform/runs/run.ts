import type { Config } from '../../config/schema.ts';
import type { Checkout, Confinement } from '../confinement/types.ts';
import type { Mirror } from '../git/mirror.ts';
import type { Repository } from '../git/repository.ts';
import type { GitView } from '../git/view.ts';
import type { Machine } from '../locks.ts';
import type { Store } from '../store/store.ts';

export interface RunConfig {
  config: Config;
}

/** A run's folder in the store. */
export interface RunFiles {
  id: string;
  store: Store;
  /** A store key in that folder: `key('candidates', 3, 'patch.diff')`. */
  key(...parts: (string | number)[]): string;
}

export interface RunCommits {
  /** The user's repository, as it was when the run began. */
  repository: Repository;
  mirror: Mirror;
  /** The commit that the run began on. */
  start: string;
  /** The ignore rules, attributes, filters and tags of the user's git, as they were then. */
  gitView(): Promise<GitView>;
  /** The project's paths that differ between two commits; with `line`, only those where a line that matches it does. */
  changedPaths(from: string, to: string, line?: string): Promise<string[]>;
  /** A file of a commit, by its path in the project's folder. */
  readFile(commit: string, path: string): Promise<Buffer | undefined>;
}

/** What it takes to run a project's or an agent's code. */
export interface RunSandbox {
  confinement: Confinement;
  machine: Machine;
  /** The worker's folder for temporary files. No step can read it, and the next worker sweeps what a killed one left. */
  scratch: string;
}

export interface RunCheckouts {
  /** A clean checkout with its dependencies and nothing built. For the holder alone, until disposed. */
  checkout(commit: string, signal?: AbortSignal): Promise<DraftCheckout>;
  /** The same of the start, which all its holders share. No step may write to it. */
  startCheckout(signal?: AbortSignal): Promise<Checkout & AsyncDisposable>;
  /** A checkout after a clean build, reused while this worker has it. Throws `check-failed`. Take it outside any lock. */
  build(commit: string, signal?: AbortSignal): Promise<Checkout & AsyncDisposable>;
}

/** An activity takes a run's id, and opens this. A function asks only for the parts that it uses. */
export type Run = RunConfig & RunFiles & RunCommits & RunSandbox & RunCheckouts;

interface DraftCheckout extends Checkout, AsyncDisposable {
  /** The id of the tree that it holds now. */
  capture(): Promise<string>;
}

/** What an activity factory is given. */
export interface Services {
  store: Store;
  openRun(id: string): Promise<Run>;
}
