import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** Begun first, so that none of them is left to run alone at the end. */
const LONGEST = /scripts\/package|workers\/workers|chaos|behaviour\/(shop|evolve)|lighthouse\/try/;

class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const isLong = ({ moduleId }: TestSpecification) => Number(LONGEST.test(moduleId));
    return (await super.sort(files)).toSorted((a, b) => isLong(b) - isLong(a));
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
