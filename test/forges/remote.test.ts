import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { ConfigFile } from '../../config/schema.ts';
import { withForge } from '../../forges/access.ts';
import { placeOfRemote } from '../../forges/remote.ts';
import { PACKAGE_ROOT } from '../../platform/files.ts';
import { findRepository } from '../../platform/git/repository.ts';
import { git, repository } from '../support/pawl.ts';

test.each([
  ['git@github.com:lab/site.git', undefined, 'https://github.com', 'lab/site'],
  ['ssh://git@ssh.github.com:443/lab/site.git', undefined, 'https://github.com', 'lab/site'],
  ['https://me:secret@GitLab.com/group/sub/site.js/', undefined, 'https://gitlab.com', 'group/sub/site.js'],
  ['http://www.github.com/lab/site', undefined, 'https://github.com', 'lab/site'],
  ['git+ssh://git@nas/lab/site.git', undefined, 'https://nas', 'lab/site'],
  ['http://nas:3000/lab/site.git', undefined, 'http://nas:3000', 'lab/site'],
  ['ssh://git@NAS:2222/lab/site.git', 'http://nas:3000/git/', 'http://nas:3000/git', 'lab/site'],
  ['https://nas/git/lab/site', 'https://nas/git', 'https://nas/git', 'lab/site'],
])('%s is on its forge', (address, url, root, path) => {
  expect(placeOfRemote(address, url)).toEqual({ root, path });
});

test.each([
  ['/srv/git/site.git', undefined, 'not on a forge'],
  ['file:///srv/git/site.git', undefined, 'not on a forge'],
  ['https://me:secret@nas/site.git', undefined, /^The remote on nas does not end in owner\/name\.$/],
  ['git@github.com:lab/site.git', 'https://elsewhere.invalid', "on the remote's host"],
  ['https://nas/lab/site.git', 'http://nas', 'as secure as the remote'],
])('%s with the front page %s is refused', (address, url, message) => {
  expect(() => placeOfRemote(address, url)).toThrow(message);
});

test.each([
  [{ PAWL_ALLOW_PUBLISH: '' }, ['origin'], 'Publishing is off'],
  [{ PAWL_ALLOW_PUBLISH: 'true' }, ['origin'], 'Publishing is off'],
  [{}, [], 'no remote named origin'],
  [{}, ['mine', 'theirs'], 'Set publish.remote to one of: mine, theirs'],
  [{ GITHUB_TOKEN: 'for-github-com' }, ['mine'], 'Give the worker GH_ENTERPRISE_TOKEN'],
])('a worker with %j and the remotes %j does not publish', async (env, remotes, message) => {
  const off = { GH_ENTERPRISE_TOKEN: '', GITHUB_ENTERPRISE_TOKEN: '' };
  for (const [name, value] of Object.entries({ PAWL_ALLOW_PUBLISH: '1', ...off, ...env })) vi.stubEnv(name, value);
  const repo = repository({});
  for (const name of remotes) git(repo, 'remote', 'add', name, 'http://127.0.0.1/lab/site.git');
  const config = { ...ConfigFile.parse({ publish: { forge: 'github' } }), judges: { scripts: [] } };
  const work = vi.fn();
  const context = { id: 'run', repository: await findRepository(repo), config };
  await expect(withForge(context, new AbortController().signal, work)).rejects.toThrow(message);
  expect(work).not.toHaveBeenCalled();
  vi.unstubAllEnvs();
});

test('no code that talks to a forge can merge or force', () => {
  const files = globSync(join(PACKAGE_ROOT, 'forges', '*.ts'));
  expect(files.length).toBeGreaterThan(3);
  for (const file of files) expect(readFileSync(file, 'utf8')).not.toMatch(/merge(?![_ -]?(request|base))|--force/i);
});
