import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { ZodError } from 'zod';
import { loadConfig } from '../config/load.ts';
import { ForgeName } from '../config/publish.ts';
import type { RepoLocation } from '../domain/approval.ts';
import { PawlError, TryLater } from '../domain/reasons.ts';
import { clip } from '../domain/text.ts';
import { isWithheld, targetOf } from '../platform/confinement/addresses.ts';
import { createMasker } from '../platform/confinement/masker.ts';
import { findAgain } from '../platform/git/moved.ts';
import { openConnection } from '../platform/http.ts';
import type { RunContext } from '../platform/runs/context.ts';
import type { Forge, Place } from './forge.ts';
import { answersAsGitea, gitea } from './gitea.ts';
import { github } from './github.ts';
import { gitlab } from './gitlab.ts';
import { ForgeError, type JsonApi, jsonApi } from './http.ts';
import { findRemote } from './remote.ts';

const FORGES: Record<ForgeName, Forge> = { github, gitea, forgejo: gitea, gitlab };

type Project = Pick<RunContext, 'repository' | 'config'> & RepoLocation;

/** The way to one repository on its forge. It holds the token, so it never leaves an activity. */
export type Access = Awaited<ReturnType<typeof accessTo>>;

/** The config as it is now: where to publish is often settled only after the run. */
async function currentConfig({ repository, config }: Project, root: string) {
  const project = resolve(root, repository.subdir);
  const file = resolve(project, config.judges.configFile ?? 'pawl.yaml');
  return (existsSync(file) ? (await loadConfig(project, file)).config : config).publish;
}

async function recognise({ root }: Place, host: string, api: JsonApi): Promise<Forge> {
  const known = Object.values(FORGES).find(({ hosts }) => hosts.test(host));
  if (known) return known;
  if (await answersAsGitea(root, api)) return gitea;
  throw new PawlError(
    'bad-config',
    `Which forge is ${root}? Set publish.forge to one of: ${ForgeName.options.join(', ')}.`,
  );
}

async function accessTo(context: Project, api: JsonApi, hide: (secrets: string[]) => void) {
  const folder = await findAgain(context.repository, context);
  const config = await currentConfig(context, folder);
  const place = await findRemote(folder, config);
  const { host } = targetOf(place.root);
  if (isWithheld(host)) throw new PawlError('refused', `${host} is out of reach: PAWL_OFFLINE is set.`);
  const forge = config.forge ? FORGES[config.forge] : await recognise(place, host, api);
  const variables = forge.tokenVariables(host);
  const token = variables.map((name) => process.env[name]?.trim()).find(Boolean);
  if (!token)
    throw new PawlError('refused', `There is no token for ${host}. Give the worker ${variables.join(' or ')}.`);
  const login = `${forge.gitUser}:${token}`;
  hide([token, login]);
  return {
    remote: place.remote,
    base: config.base,
    files: `${place.root}/${place.path}/${forge.filesAt}`,
    draftPrefix: forge.draftPrefix,
    git: { url: `${place.root}/${place.path}.git`, authorization: `Basic ${Buffer.from(login).toString('base64')}` },
    pullRequests: forge.connect(place, token, api),
  };
}

/** The same failure without the token, as the kind of error that says whether and when to try again. */
function explain(error: Error, mask: (text: string) => string): Error {
  if (error instanceof PawlError) return new PawlError(error.code, mask(error.message));
  if (error instanceof ZodError)
    return new PawlError('refused', 'The answer is not that of such a forge. Check publish.forge and publish.url.');
  const message = clip(mask([error.message, error.cause].filter(Boolean).join(': ')), 1200);
  if (!(error instanceof ForgeError)) return new Error(message);
  if (error.lasts) return new PawlError('refused', message);
  if (!error.waitSeconds) return new Error(message);
  return new TryLater(`${message} (It asks for a wait of ${error.waitSeconds} s.)`, error.waitSeconds * 1000);
}

/** Does work on a run's forge, if this worker may. No error that leaves here holds the token. */
export async function withForge<Value>(
  context: Project,
  signal: AbortSignal,
  work: (access: Access) => Promise<Value>,
) {
  if (process.env.PAWL_ALLOW_PUBLISH !== '1')
    throw new PawlError(
      'refused',
      'Publishing is off. To allow it, start the worker (`pawl up`, or else this command) with PAWL_ALLOW_PUBLISH=1.',
    );
  await using connection = openConnection(signal);
  const { add, mask } = createMasker();
  try {
    return await work(await accessTo(context, jsonApi(connection), add));
  } catch (error) {
    signal.throwIfAborted();
    throw explain(error as Error, mask);
  }
}
