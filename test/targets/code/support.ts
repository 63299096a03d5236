import { onTestFinished } from 'vitest';
import { createPrepareActivities } from '../../../activities/prepare.ts';
import { measureBaseline } from '../../../candidates/measure/baseline.ts';
import { compareCommits } from '../../../candidates/measure/compare.ts';
import { createServices } from '../../../platform/runs/services.ts';
import { folderStore } from '../../../platform/store/folder.ts';
import { createCode } from '../../../targets/code/index.ts';
import { folder } from '../../support/files.ts';
import { commit, git } from '../../support/pawl.ts';

/** A real run on a repository, without Temporal. It lasts until the test ends. */
export async function runOn(repo) {
  const services = await createServices(folder(), folderStore(folder()));
  onTestFinished(() => services[Symbol.asyncDispose]());
  await createPrepareActivities(services, false).prepareRun({ run: 'r', repo, needs: ['checkouts'] });
  const run = await services.openRun('r');
  const context = { run, targets: [createCode()], signal: new AbortController().signal };
  let candidates = 0;

  /** The start, with these files changed. */
  async function change(files) {
    git(repo, 'checkout', '--quiet', '--detach', run.start);
    const head = commit(repo, files);
    await run.mirror.importHead({ root: repo, head });
    return head;
  }
  return {
    run,
    context,
    change,
    /** One sample of the start, by metric. */
    async baseline() {
      const { metrics } = await measureBaseline(context, true);
      return Object.fromEntries(metrics.map((each) => [each.metric, each]));
    },
    compare: async (files) => compareCommits(context, ++candidates, { before: run.start, after: await change(files) }),
  };
}
