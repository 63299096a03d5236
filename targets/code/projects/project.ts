import type { Repository } from '../../../platform/git/repository.ts';

/** A project's committed files. */
export interface Files {
  repository: Repository;
  /** Relative to the project's folder. */
  paths: string[];
  /** Empty for a file that is not there. */
  read(path: string): string;
}

export interface Benchmark {
  run: string;
  /** It prints nothing that pawl can read, so pawl times the whole command. */
  isUnreadable?: boolean;
}

/** How a library is installed, tested and measured. */
export interface Library {
  manifests: string[];
  setup?: string;
  build?: string;
  checks: string[];
  benchmark?: Benchmark;
}

/** One language's conventions. Undefined for a project in another. */
export type Ecosystem = (files: Files) => Library | undefined;

/** Where scripts that measure are kept, or what they are called. */
export const BENCHMARK_PATH =
  /^(tests?\/|scripts\/|tools\/)?(bench(es|marks?|marking)?|perf(ormance)?)([-_.][\w.-]*)?(\/[^/]+)?\.\w+$|[._-]bench(mark)?\.\w+$/;

/** A word for the shell. */
export const quoted = (word: string) => (/^[\w./=:@-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);

/** A path as an argument, which no program takes for an option. */
export const argument = (path: string) => quoted(path.startsWith('-') ? `./${path}` : path);
