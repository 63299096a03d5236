import { isAbsolute, resolve } from 'node:path';
import { findCheckingFiles } from '../candidates/scope/checking-files.ts';
import { loadConfig, type Need } from '../config/load.ts';
import type { ConfigFile } from '../config/schema.ts';
import type { Notice } from '../domain/events.ts';
import { FORMAT_VERSION } from '../domain/formats.ts';
import type { RunInput } from '../domain/inputs.ts';
import { PawlError } from '../domain/reasons.ts';
import { shareCopied } from '../platform/checkouts/copied.ts';
import { shareGitView } from '../platform/checkouts/share.ts';
import { findRepository, refuseHoles, uncommittedWork } from '../platform/git/repository.ts';
import { contextKey, type RunContext, readContext, recallContext } from '../platform/runs/context.ts';
import { readStatus } from '../platform/runs/records.ts';
import type { Services } from '../platform/runs/run.ts';
import { outlastSweeps } from '../platform/runs/sweeps.ts';
import { once } from '../platform/store/store.ts';

interface Preparation extends RunInput {
  run: string;
  /** `checkouts` is for a run that works on commits; a run that only reads needs no copy of the repository. */
  needs: (Need | 'checkouts')[];
  /** Keys of `fusion` that the start input replaces. */
  fusion?: Partial<ConfigFile['fusion']>;
}

export const createPrepareActivities = ({ store, openRun }: Services, searchable: boolean) => ({
  /** Fixes the run's commit and config. From here on, nothing that the user does in the repository affects it. */
  async prepareRun({ run: id, repo, config: named, needs, fusion }: Preparation) {
    if (!isAbsolute(repo)) throw new PawlError('bad-input', `repo must be an absolute path, not "${repo}".`);
    const context = await once<RunContext>(store, contextKey(id), async () => {
      const repository = await findRepository(repo);
      const project = repository.project;
      const keys = needs.filter((need) => need !== 'checkouts');
      const { file, config: written } = await loadConfig(project, named && resolve(project, named), keys);
      const config = { ...written, fusion: { ...written.fusion, ...fusion } };
      return {
        formatVersion: FORMAT_VERSION,
        id,
        repository,
        hasWebhook: Boolean(process.env[config.notify.urlEnv]?.trim()),
        config: { ...config, judges: await findCheckingFiles(repository, config, file) },
      };
    });
    const notices: Notice[] = await uncommittedWork(context.repository);
    if (needs.includes('checkouts')) await refuseHoles(context.repository, context.config.copy);
    await outlastSweeps(store);
    const run = await openRun(id);
    // Agents may work on a machine that has no repository. A run that only reads still shows its analyst a checkout.
    if (needs.includes('checkouts') || context.config.roles.analyst.length > 0) {
      await run.mirror.importHead(context.repository);
      await shareCopied(run);
      notices.push(...(await shareGitView(run)));
    }
    return { ...context, notices, searchable };
  },

  /** Prepares a run on the commit and config of an earlier one. */
  async prepareFollowUp({ run: id, of }: { run: string; of: string }) {
    const isApproved = (await readStatus(store, of))?.approval?.state === 'approved';
    const earlier = async () => ({ ...(await (isApproved ? recallContext : readContext)(store, of)), id });
    const context = await (id === of ? earlier() : once(store, contextKey(id), earlier));
    return { ...context, notices: [] as Notice[], searchable };
  },
});
