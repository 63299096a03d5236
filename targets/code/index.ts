import { COMMAND } from '../../domain/measurement/describe.ts';
import { readNodeProject } from '../../platform/node-project.ts';
import type { Target } from '../../platform/plugins/target.ts';
import { openBenchmark } from './benchmark.ts';

/** Code: measured by a command of the user's. */
export const createCode = (): Target => ({
  async detect(repository) {
    const { install, build, checks, hasPackages } = readNodeProject(repository);
    const setup = build || checks.length > 0 || hasPackages ? install : undefined;
    return { setup, build, checks, fitness: '  # lighthouse: { serve: dist, pages: ["/"] }', summary: {} };
  },
  sources: ({ fitness }) => (fitness.command ? [COMMAND] : []),
  goals: ({ fitness: { command } }) =>
    Object.entries(command?.metrics ?? {}).map(
      ([name, { goal }]) => `${goal === 'min' ? 'Lower' : 'Raise'} ${name}, which \`${command?.run}\` prints`,
    ),
  // A command can depend on any file.
  fingerprint: async () => undefined,
  open: openBenchmark,
});
