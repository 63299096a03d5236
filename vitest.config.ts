import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** Begun in this order, and before all others, so that no long file is left to run alone at the end. */
const LONGEST = [
  /scripts\/package|behaviour\/shop/,
  /lighthouse\/try|docs\/guides|workers\/workers|chaos/,
  /workflows\/(fuse|review|crashes)|behaviour\/(gate|evolve)|lighthouse\/sampling|forges\/publish|git\/repositories/,
  /\.slow\./,
  /./,
];

class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const rank = ({ moduleId }: TestSpecification) => LONGEST.findIndex((names) => names.test(moduleId));
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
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
});
