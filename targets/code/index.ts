import { COMMAND } from '../../domain/measurement/describe.ts';
import type { Target } from '../../platform/plugins/target.ts';
import { describeGoals, discoverMetrics, openBenchmark } from './benchmark.ts';
import { findTampering } from './tampering/index.ts';

/** Code: measured by a command of the user's. */
export const createCode = (): Target => ({
  detect: async (repository) => (await import('./projects/index.ts')).detectLibrary(repository),
  sources: ({ fitness }) => (fitness.command ? [COMMAND] : []),
  discover: async (run, signal) => (run.config.fitness.command ? discoverMetrics(run, signal) : []),
  goals: ({ fitness: { command } }) => (command ? describeGoals(command) : []),
  // A command can depend on any file.
  fingerprint: async () => undefined,
  findTampering,
  open: openBenchmark,
  watchChecks: async (run) => (await import('./equivalence/record.ts')).watchChecks(run),
  compareBehaviour: async (...args) => (await import('./equivalence/index.ts')).compareCode(...args),
});
