import { createHash } from 'node:crypto';
import { basename } from 'node:path';
import type { Config } from '../../config/schema.ts';
import { readable } from '../../domain/formats.ts';
import { PawlError } from '../../domain/reasons.ts';
import type { Repository } from '../git/repository.ts';
import { getJson, type Store } from '../store/store.ts';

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

/** Names a repository's mirror, and its folder in the store. */
export const repositoryKey = (root: string) =>
  `${basename(root).replace(/\W/g, '_').slice(0, 40)}-${createHash('sha256').update(root).digest('hex').slice(0, 12)}`;
