import { COMMAND } from '../../domain/measurement/describe.ts';
import type { Target } from '../../platform/plugins/target.ts';
import { describeGoals, discoverMetrics, openBenchmark } from './benchmark.ts';

/** Code: measured by a command of the user's. */
export const createCode = (): Target => ({
  detect: async (repository) => (await import('./projects/index.ts')).detectLibrary(repository),
  sources: ({ fitness }) => (fitness.command ? [COMMAND] : []),
  discover: discoverMetrics,
  goals: ({ fitness: { command } }) => (command ? describeGoals(command) : []),
  // A command can depend on any file.
  fingerprint: async () => undefined,
  open: openBenchmark,
  watchChecks: async (run) => (await import('./equivalence/record.ts')).watchChecks(run),
  compareBehaviour: async (...args) => (await import('./equivalence/index.ts')).compareCode(...args),
});
