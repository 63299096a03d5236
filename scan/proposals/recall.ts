import { hash } from 'node:crypto';
import type { ScanConfig } from '../../config/scan.ts';
import { ProposalType, subjectsOf } from '../../domain/proposals/proposal.ts';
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

/** This project, and its clones. */
async function clonesOf(store: Store, repository: Repository): Promise<string[]> {
  const known = await readAll(await store.list('repositories'), (name) => getJson<Identity>(store, identityKey(name)));
  const others = known.filter(({ project }) => project !== repository.project);
  const signs = others.length > 0 ? await signsOf(repository) : [];
  return [
    repository.project,
    ...others.filter((other) => other.signs.some((sign) => signs.includes(sign))).map(({ project }) => project),
  ];
}

/** What was put before a person in a project, and what they said. */
const askedIn = async (store: Store, project: string) =>
  readAll([...(await pendingFile(store, project).read()).values()], async (proposal) => ({
    proposal,
    approval: (await readStatus(store, proposal.id, () => {}))?.approval,
  }));

/** What a scan has to know of the earlier ones. `decided` are the decisions in force in this project. */
export async function recall(
  store: Store,
  repository: Repository,
  config: ScanConfig,
  decided: Decided[],
): Promise<Earlier> {
  const asked = await readAll(await clonesOf(store, repository), (project) => askedIn(store, project));
  const [own = []] = asked;
  const proposals = new Map(own.map(({ proposal }) => [proposal.id + proposal.fingerprint, proposal]));
  const settled = new Set(decided.map(({ id }) => id));
  const muted = asked.flat().flatMap(({ proposal, approval }) => (approval?.mute ? proposal : []));
  return {
    decided: decided.map((each) => proposals.get(each.id + each.fingerprint) ?? each),
    approved: own.flatMap(({ proposal, approval }) => (approval?.state === 'approved' ? proposal : [])),
    undecided: own.map(({ proposal }) => proposal.id).filter((id) => !settled.has(id)),
    muted: [
      ...muted.flatMap((proposal) => subjectsOf(proposal).map((subject) => ({ type: proposal.type, subject }))),
      ...ProposalType.options.flatMap((type) => (config.mute?.[type] ?? []).map((subject) => ({ type, subject }))),
    ],
  };
}
