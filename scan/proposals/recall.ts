import { hash } from 'node:crypto';
import type { ScanConfig } from '../../config/scan.ts';
import { type Proposal, ProposalType, subjectsOf } from '../../domain/proposals/proposal.ts';
import { gitIn } from '../../platform/git/git.ts';
import type { Repository } from '../../platform/git/repository.ts';
import { repositoryKey } from '../../platform/runs/context.ts';
import { readAll, readStatus } from '../../platform/runs/records.ts';
import { getJson, putJson, type Store } from '../../platform/store/store.ts';
import type { Decided, Earlier } from '../earlier.ts';
import { pendingFile } from './pending.ts';

/** Two projects that share a sign are clones of one. */
interface Identity {
  project: string;
  signs: string[];
}

const identityKey = (name: string) => `repositories/${name}/identity.json`;

/** A shallow clone has another first commit, but the same origin. They are hashed, since an address may hold a password. */
async function signsOf({ root, subdir, head }: Repository): Promise<string[]> {
  const git = gitIn(root);
  const [first, origin] = await Promise.all([
    git.ask(['rev-list', '--max-parents=0', '--first-parent', head]),
    git.ask(['config', 'remote.origin.url']),
  ]);
  return [first, root, origin?.replace(/^file:\/\/|(\/?\.git)?\/*$/g, '')].flatMap((sign) =>
    sign ? hash('sha256', `${sign}\n${subdir}`) : [],
  );
}

/** Lets the clones of a project find what was muted in it. */
export const noteIdentity = async (store: Store, repository: Repository) =>
  putJson(store, identityKey(repositoryKey(repository.project)), {
    project: repository.project,
    signs: await signsOf(repository),
  } satisfies Identity);

async function mutedProposals(store: Store, repository: Repository): Promise<Proposal[]> {
  const known = await readAll(await store.list('repositories'), (name) => getJson<Identity>(store, identityKey(name)));
  const signs = known.length > 0 ? await signsOf(repository) : [];
  const clones = known.filter((other) => other.signs.some((sign) => signs.includes(sign)));
  const projects = new Set([repository.project, ...clones.map(({ project }) => project)]);
  const asked = await readAll([...projects], async (project) => [
    ...(await pendingFile(store, project).read()).values(),
  ]);
  return readAll(asked.flat(), async (proposal) =>
    (await readStatus(store, proposal.id))?.approval?.mute ? proposal : undefined,
  );
}

/** What a scan has to know of the earlier ones. `decided` are the decisions in force in this project. */
export async function recall(
  store: Store,
  repository: Repository,
  config: ScanConfig,
  decided: Decided[],
): Promise<Earlier> {
  const pending = await pendingFile(store, repository.project).read();
  const settled = new Set(decided.map(({ id }) => id));
  const muted = await mutedProposals(store, repository);
  return {
    decided: decided.map(
      (each) => (pending.get(each.id)?.fingerprint === each.fingerprint && pending.get(each.id)) || each,
    ),
    undecided: [...pending.keys()].filter((id) => !settled.has(id)),
    muted: [
      ...muted.flatMap((proposal) => subjectsOf(proposal).map((subject) => ({ type: proposal.type, subject }))),
      ...ProposalType.options.flatMap((type) => (config.mute?.[type] ?? []).map((subject) => ({ type, subject }))),
    ],
  };
}
