import type { Config } from '../../config/schema.ts';
import type { Audit } from '../../domain/audits.ts';
import type { BehaviourResult } from '../../domain/behaviour.ts';
import type { Notice } from '../../domain/events.ts';
import type { Found } from '../../domain/measurement/command.ts';
import type { Throttling } from '../../domain/measurement/results.ts';
import type { Depth, SideName, Values } from '../../domain/measurement/samples.ts';
import type { Checkout, Confinement } from '../confinement/types.ts';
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
  /** The metrics that its command prints. It may have to measure the start for that, so no lock may be held. */
  discover?(run: Run, signal: AbortSignal): Promise<Found[]>;
  /** What a builder is asked to improve, a line each. */
  goals(config: Config): string[];
  /** Reads a change for ways to a better number that improve nothing. */
  findTampering?(run: Run, commits: Commits): Promise<Tampering | undefined>;
  /** Equal for two builds only if no sample could tell them apart. Undefined where that cannot be known. */
  fingerprint(run: Run, build: Checkout): Promise<string | undefined>;
  /** Makes a build ready to sample. Called with the machine's quiet lock held; two sides are open at once. */
  open(run: Run, build: Checkout, signal: AbortSignal): Promise<Side>;
  /** Sees what the checks do when they first run on the starting commit. */
  watchChecks?(run: Run): Promise<ChecksWatch>;
  /** Whether the candidate is still the same program. It makes its builds, so no lock may be held. */
  compareBehaviour?(run: Run, comparing: Comparing): Promise<BehaviourResult>;
  /** The module that applies its recipes. */
  recipes?: string;
  /** Refuses settings that would otherwise fail only after an agent has been paid. */
  checkConfig?(run: Run): Promise<void>;
  memory?: Memory;
  /** Ends whatever was kept warm. */
  close?(): Promise<void>;
}

export interface Tampering {
  message: string;
  /** Otherwise it may be honest, and a person decides. */
  isCertain: boolean;
}

export type Builds = Record<'original' | 'candidate', Checkout>;
export type Compared = Omit<BehaviourResult, 'seconds'>;

export interface Comparing {
  /** The run's start, the commit that the candidate is made on, and its own. */
  commits: Record<'original' | 'base' | 'candidate', string>;
  /** The store key below which files of evidence go. */
  folder: string;
  /** Drawn after the draft, so no builder can know it. */
  seed: number;
  signal: AbortSignal;
}

export interface ChecksWatch {
  /** Runs a check in place of the confinement. */
  run: Confinement['run'];
  /** Stores what it saw. If it has interfered, a failure of the checks may be its own doing. */
  end(): Promise<{ hasInterfered: boolean }>;
}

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
  /** Throws `ThrottlingChanged`, `BuildSpoilt`, or an `unmeasurable` `PawlError` that names why there is no number. */
  sample(source: string, depth: Depth, throttling?: Throttling): Promise<Values>;
}

/** A sample has shown that its source needs another throttling, so the measurement must begin anew. */
export class ThrottlingChanged extends Error {}

/** A sample has changed a build for good, so the measurement must go on with a new one. */
export class BuildSpoilt extends Error {}

/** What `init` writes for a project. */
export interface Detected {
  /** How well it shows what to measure. `init` takes the first target with the strongest. */
  evidence: 'strong' | 'weak' | 'none';
  /** Who can improve it: pawl's own recipes, or only a coding agent. */
  builder: 'recipes' | 'agent';
  /** The files that say what it depends on, which candidates may not change. */
  manifests: string[];
  setup?: string;
  build?: string;
  checks: string[];
  /** The lines below the key `fitness`. */
  fitness: string;
  /** What was found to measure, as rows for the terminal. */
  summary: Record<string, string>;
  /** What the user should do now. */
  next: string;
}
