/** What pawl and its harnesses in `node/` and `python/` say to each other. It is the same for every language. */

export type Language = 'node' | 'python';

/** An argument or a result. A JSON array is the language's usual list. */
export type Value = null | boolean | number | string | Value[] | Tagged;

/**
 * Any other value. These kinds mean something to pawl:
 * - `export`: what `path` leads to in the module `text`. `result`: the same in the result of an earlier `step`.
 * - `object`: plain data in `fields`. `keywords`: Python's keyword arguments. `map`: pairs in `items`.
 * - `float`, `bytes`: their content is `text`.
 * - `instance`: an object with methods. Its fields that no test, benchmark or README names are wrapped as `unnamed`.
 * - `error`: its `text` is `accidental` if the language raised it, and not a statement of the library's.
 * - `cut`: too deep or too large to read.
 */
export interface Tagged {
  kind: string;
  text?: string;
  items?: Value[];
  fields?: Record<string, Value>;
  step?: number;
  path?: (string | number)[];
}

export const isTagged = (value: Value | undefined): value is Tagged =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** One call from outside into the library. */
export interface Call {
  /** As a message names it: `slugify`, `Range.test`. */
  name: string;
  /** The function, or with `method` the object. */
  callee: Tagged;
  method?: string;
  isNew?: boolean;
  /** It is first made again and again for this much CPU time, as a benchmark would. */
  repeatMs?: number;
  args: Value[];
}

/** What a recorder is told, in `setup.json` beside it. */
export interface RecorderSetup {
  root: string;
  /** The library's files, relative to `root`. */
  files: string[];
  /** Whether any of them is an ES module. */
  hasModules: boolean;
  /** A benchmark is hurried by a faster clock. */
  isBenchmark: boolean;
}

/** The first line that a process records. Each further one is a `Call`, whose `step`s count those lines. */
export interface Process {
  language: Language;
  program: string;
  argv: string[];
}

/** Calls that belong together, such as those that make an object and then use it. */
export interface Case {
  calls: Call[];
  /** Whether it counts even if the package does not export what it calls. */
  isPinned?: boolean;
  /** Set if it was derived. After one of a group has taken too long, the rest are left out. */
  group?: string;
}

export interface Outcome {
  /** The result, or with `isThrown` the error. */
  value: Value;
  isThrown?: boolean;
  /** The same result, read again after the last call of the case, if it has changed. */
  later?: Value;
  /** The arguments after the call. */
  args?: Value;
  /** What callbacks that return nothing were called with. */
  callbacks?: Value[];
  printed?: string;
  /** A callback needed a variable of the test that it came from, so this is not the call that the test made. */
  isUnfaithful?: boolean;
}

/** A call to time. `calls` ends with it, and `variants` are other arguments for it. */
export interface Timed {
  calls: Call[];
  variants: Value[][];
  batch: number;
  /** It changes its arguments, so a repeat needs a copy. */
  isMutating: boolean;
}

/** The time that each batch took, in milliseconds. `read` is on unseen inputs too, and includes reading the result. */
export type Times = Record<'repeated' | 'unseen' | 'read', number[]>;

/** The harness deletes this file before it loads the library. */
export interface Job {
  /** Begins each line of the harness, so that the library cannot print one. */
  token: string;
  /** What the benchmark had, so that code which looks at it behaves here as it did there. */
  argv: string[];
  modules: string[];
  /** The modules through which the package is used. With none, every function counts as exported. */
  entries: string[];
  /** The field names that callers are known to read. */
  words: string[];
  /** The module that loads TypeScript, if that is needed. */
  loader?: string;
  cases: Case[];
  timed: Timed[];
  /** For one case. */
  limitMs: { recorded: number; derived: number };
  /** The CPU time after which no further case is begun. A candidate has none: it must answer them all. */
  budgetMs?: number;
}

export type Line =
  | { type: 'loaded'; failures: Record<string, string> }
  | { type: 'answer'; outcomes: Outcome[]; ms: number }
  | { type: 'skipped'; why: 'slow' | 'unavailable' }
  | { type: 'times'; times: Times }
  /** `replaced` names the clocks and streams that are no longer the runtime's own. */
  | { type: 'end'; replaced: string[] };
