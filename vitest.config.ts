import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** Together these would take CI past twenty minutes on two cores. `npm run test:long` runs them, and nothing else. */
const LONG = [
  'test/forges/publish.slow.test.ts',
  'test/platform/git/repositories.slow.test.ts',
  'test/scripts/package.slow.test.ts',
  'test/targets/site/behaviour/shop.slow.test.ts',
  'test/workers/workers.slow.test.ts',
  'test/workflows/chaos/chaos.slow.test.ts',
  'test/workflows/signals.slow.test.ts',
];

/** Begun in this order, and before all others, so that no long file is left to run alone at the end. */
const LONGEST = [
  /lighthouse\/try|docs\/guides/,
  /workflows\/(fuse|review|crashes)|behaviour\/(gate|evolve)|lighthouse\/sampling/,
  /workflows\/evolve|code\/benchmark/,
  /\.slow\./,
  /./,
];

class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const rank = ({ moduleId }: TestSpecification) => LONGEST.findIndex((names) => names.test(moduleId));
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig(({ mode }) => ({
  test: {
    include: mode === 'long' ? LONG : ['test/**/*.test.ts', ...LONG.map((file) => `!${file}`)],
    globalSetup: ['test/support/global-setup.ts'],
    reporters: ['default', './test/support/count-reporter.ts'],
    sequence: { sequencer: LongestFirst },
    // These only end a hang. No test may depend on the machine's speed.
    testTimeout: 600_000,
    hookTimeout: 600_000,
    // Half of a slow test's time is waiting, as for a timeout of Temporal's, so it takes five files to fill two cores.
    maxWorkers: 5,
    maxConcurrency: 8,
  },
}));
