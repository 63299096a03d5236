import { expect, onTestFinished, test, vi } from 'vitest';
import { createPrepareActivities } from '../../../activities/prepare.ts';
import { createServices } from '../../../platform/runs/services.ts';
import { folderStore } from '../../../platform/store/folder.ts';
import { folder } from '../../support/files.ts';
import { commit, repository } from '../../support/pawl.ts';

test('a standing worker does not take a new run for the removed one that had its id', async () => {
  const [store, repo] = [folderStore(folder()), repository({}, { checks: ['true'] })];
  await using services = await createServices(folder(), store);
  const begin = () => createPrepareActivities(services, false).prepareRun({ run: 'night', repo, needs: ['checkouts'] });
  await begin();
  await store.remove('runs/night');
  const next = commit(repo, { file: 'new' });
  vi.setSystemTime(Date.now() + 3_600_000);
  onTestFinished(() => vi.useRealTimers());
  await begin();
  expect((await services.openRun('night')).start).toBe(next);
});
