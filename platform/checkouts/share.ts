import type { Notice } from '../../domain/events.ts';
import { unfilteredFiles } from '../git/filters.ts';
import { shareHistory } from '../git/history.ts';
import { type GitView, readView, viewKey } from '../git/view.ts';
import type { Run } from '../runs/run.ts';
import { putJson } from '../store/store.ts';
import { visibilityIn } from './reads.ts';

const notice = (message: string): Notice => ({ code: 'notice', message });

/** Stores what makes a checkout like the user's own, for every worker, and says where it will still differ. */
export async function shareGitView(run: Run): Promise<Notice[]> {
  const [settings, shared] = await Promise.all([readView(run.repository.root), shareHistory(run)]);
  const view: GitView = shared.status === 'shared' ? { ...settings, history: shared.history } : settings;
  await putJson(run.store, viewKey(run.id), view);

  const notices = await unfilteredFiles(run, view);
  if (shared.status === 'left-out')
    notices.push(notice(`pawl's checkouts of this repository hold no history and no tags: ${shared.why}.`));
  if (run.config.setup && (await visibilityIn(run.scratch)) === 'none')
    notices.push(
      notice(
        'The file system of PAWL_HOME keeps no access times, so pawl cannot tell what `setup` reads, and runs it for each candidate. For faster runs, put PAWL_HOME on one that is not mounted with noatime.',
      ),
    );
  return notices;
}
