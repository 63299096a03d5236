import type { Config } from '../../config/schema.ts';
import type { Audit } from '../../domain/audits.ts';
import type { BehaviourResult } from '../../domain/behaviour.ts';
import type { Notice } from '../../domain/events.ts';
import type { Throttling } from '../../domain/measurement/results.ts';
import type { Depth, SideName, Values } from '../../domain/measurement/samples.ts';
import type { Checkout } from '../confinement/types.ts';
import type { Repository } from '../git/repository.ts';
import type { Run } from '../runs/run.ts';

export type Commits = Record<SideName, string>;

/** By source. A source is one thing that is sampled: a page, or `command`. */
export type Throttlings = Record<string, Throttling>;

/** A kind of thing that pawl improves. Made once a worker, so it can keep a browser warm from one step to the next. */
export interface Target {
  /** What `init` should write for a project, if it is one of this kind. */
  detect(repository: Repository, wishes: { pages?: string[] }): Promise<Detected | undefined>;
  /** The sources that the config gives it. None if the run is not about this target. */
  sources(config: Config): string[];
  /** What a builder is asked to improve, a line each. */
  goals(config: Config): string[];
  /** Equal for two builds only if no sample could tell them apart. Undefined where that cannot be known. */
  fingerprint(run: Run, build: Checkout): Promise<string | undefined>;
  /** Makes a build ready to sample. Called with the machine's quiet lock held; two sides are open at once. */
  open(run: Run, build: Checkout, signal: AbortSignal): Promise<Side>;
  /** Whether the candidate is still the same program. Files of evidence go below the store key `folder`. */
  compareBehaviour?(run: Run, builds: Builds, folder: string, signal: AbortSignal): Promise<Compared>;
  /** The module that applies its recipes. */
  recipes?: string;
  /** Refuses settings that would otherwise fail only after an agent has been paid. */
  checkConfig?(run: Run): Promise<void>;
  memory?: Memory;
  /** Ends whatever was kept warm. */
  close?(): Promise<void>;
}

export type Builds = Record<'original' | 'candidate', Checkout>;
export type Compared = Omit<BehaviourResult, 'seconds'>;

/** For a target whose samples show more than numbers, and so decide how later ones are taken. */
interface Memory {
  /** How each source must be sampled to compare these commits. */
  throttling(run: Run, commits: Commits): Promise<Throttlings>;
  /** What the samples of a commit have shown. */
  read(run: Run, commit: string, throttling?: Throttlings): Promise<Learnt>;
  /** Whether the start has been sampled in another way than today's, and needs a sample again. */
  isStartOutdated(run: Run): Promise<boolean>;
  /** Gives a winner what is known of the commit that it beat. `measured` are the sources that it was sampled on. */
  passOn(run: Run, commits: Commits, measured: string[], throttling: Throttlings): Promise<void>;
}

export interface Learnt {
  /** The audits that it fails. */
  audits: Audit[];
  /** The store keys of a measuring tool's own reports, by source. */
  reports: Record<string, string>;
  /** What the user should know though it stops nothing. */
  notices: Notice[];
}

/** One build, ready to be sampled, one sample at a time. */
export interface Side extends AsyncDisposable {
  /** Throws `ThrottlingChanged`, or an `unmeasurable` `PawlError` that names why there is no number. */
  sample(source: string, depth: Depth, throttling?: Throttling): Promise<Values>;
}

/** A sample has shown that its source needs another throttling, so the measurement must begin anew. */
export class ThrottlingChanged extends Error {}

/** What `init` writes for a project. */
export interface Detected {
  setup?: string;
  build?: string;
  checks: string[];
  /** The lines below the key `fitness`. */
  fitness: string;
  /** What was found to measure, as rows for the terminal. */
  summary: Record<string, string>;
}
