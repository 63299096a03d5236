import { createHash } from 'node:crypto';
import { basename, dirname, relative } from 'node:path';
import { type Config, ConfigFile } from '../../config/schema.ts';
import { FORMAT_VERSION, readable } from '../../domain/formats.ts';
import { PawlError } from '../../domain/reasons.ts';
import type { Repository } from '../git/repository.ts';
import { getJson, type Store } from '../store/store.ts';
import { noteAside, readSound, readStatus } from './records.ts';

/** What is fixed when a run begins. It is in the store, so activities need only the run's id. */
export interface RunContext {
  formatVersion: number;
  id: string;
  repository: Repository;
  config: Config;
  /** Whether the worker that prepared it had a webhook's address. Another one may write its last page. */
  hasWebhook?: boolean;
}

export const contextKey = (id: string) => `runs/${id}/context.json`;

export async function readContext(store: Store, id: string): Promise<RunContext> {
  const context = await getJson<RunContext>(store, contextKey(id));
  if (!context) throw new PawlError('bad-input', `The store has no run "${id}". Do all workers use the same store?`);
  return readable(context);
}

const foldersUp = (dir: string): string[] => (dir === dirname(dir) ? [dir] : [dir, ...foldersUp(dirname(dir))]);

/**
 * The context of a run whose work a person takes. That needs only its repository, so where the file is damaged or
 * gone, the record and the store's commits stand in for it, with a default config.
 */
export async function recallContext(store: Store, id: string): Promise<RunContext> {
  const sound = await readSound<RunContext>(store, contextKey(id), 'context');
  if (sound) return readable(sound);
  const { repo: project = '/', startCommit: head } = (await readStatus(store, id)) ?? {};
  const stored = await store.list('repositories');
  const root = foldersUp(project).find((dir) => stored.includes(repositoryKey(dir)));
  if (!root || !head) return readContext(store, id);
  const message = `${store.locate(contextKey(id))} is damaged or missing, so the repository is taken from the record.`;
  await noteAside(store, id, 'context', { code: 'fallback', message });
  const repository = { root, project, head, subdir: relative(root, project) || '.' };
  return {
    formatVersion: FORMAT_VERSION,
    id,
    repository,
    config: { ...ConfigFile.parse({}), judges: { scripts: [] } },
  };
}

/** Names a repository's mirror, and its folder in the store. */
export const repositoryKey = (root: string) =>
  `${basename(root).replace(/\W/g, '_').slice(0, 40)}-${createHash('sha256').update(root).digest('hex').slice(0, 12)}`;
