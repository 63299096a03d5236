import type { PublishConfig } from '../config/publish.ts';
import { PawlError } from '../domain/reasons.ts';
import { gitIn } from '../platform/git/git.ts';
import type { Place } from './forge.ts';

/** The two clouds also go by `www.`, offer ssh on port 443 under names of its own, and send HTTP on to HTTPS. */
const CLOUD = /^(?:(?:www|ssh|altssh)\.)?(git(?:hub|lab)\.com)$/i;

/** Where a remote's address points. No message shows the address, which may hold a password. */
export function placeOfRemote(address: string, frontPage?: string): Place {
  const remote = URL.parse(address.replace(/^([^/:]+):(?!\/\/)\/?/, 'ssh://$1/'));
  if (!remote?.hostname || !/^(https?|ssh|git|git\+ssh):$/.test(remote.protocol))
    throw new PawlError('bad-config', 'The remote is not on a forge. Name one that is, with publish.remote.');
  const cloud = CLOUD.exec(remote.hostname)?.[1];
  const host = (cloud ?? remote.hostname).toLowerCase();
  const overHttp = remote.protocol.startsWith('http');
  const root = new URL(frontPage ?? (overHttp && !cloud ? remote.origin : `https://${host}`));
  // The config comes with the repository. The remote is the user's own choice, so only its host is given the token.
  if (root.hostname !== host || (remote.protocol === 'https:' && root.protocol !== 'https:'))
    throw new PawlError(
      'bad-config',
      `publish.url must be on the remote's host, ${host}, and as secure as the remote.`,
    );
  const prefix = root.pathname.replace(/\/$/, '');
  const below = overHttp && remote.pathname.startsWith(`${prefix}/`) ? prefix.length : 0;
  const path = remote.pathname.slice(below + 1).replace(/(\.git)?\/*$/, '');
  if (!/^[\w.~+-]+(\/[\w.~+-]+)+$/.test(path))
    throw new PawlError('bad-config', `The remote on ${host} does not end in owner/name.`);
  return { root: root.origin + prefix, path };
}

/** The remote that the config names; else `origin`, or the only one. */
export async function findRemote(root: string, config: PublishConfig): Promise<Place & { remote: string }> {
  const git = gitIn(root);
  const names = (await git.text(['remote'])).split('\n').filter(Boolean);
  const remote = config.remote ?? (names.length === 1 ? (names[0] as string) : 'origin');
  if (!names.includes(remote)) {
    const remedy =
      names.length > 0 ? `Set publish.remote to one of: ${names.join(', ')}.` : 'Add one with `git remote add`.';
    throw new PawlError('bad-config', `${root} has no remote named ${remote}. ${remedy}`);
  }
  return { remote, ...placeOfRemote(await git.text(['remote', 'get-url', '--', remote]), config.url) };
}
