import { constants } from 'node:fs';
import { mkdir, open } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import { basename, join } from 'node:path';
import { siblingModule } from '../files.ts';
import { isLoopback } from './addresses.ts';
import { dial } from './network.ts';
import { createProxy } from './proxy.ts';
import type { Routes } from './relay.ts';
import type { Plan } from './sandbox.ts';
import { connected, listen, STREAMING, splice } from './sockets.ts';

/** Where a step finds what pawl gives it. The same for every step, since tools record such paths in a checkout. */
export const INSIDE = '/run/pawl';
/** Above the ports that the kernel hands out. */
export const PROXY_PORT = 61080;
const O_PATH = 0o10000000;

/** A sandbox has only a loopback of its own. Unix sockets, and a relay inside, carry what may cross. */
export async function openBridge({ access, port, temp }: Plan, cleanup: AsyncDisposableStack) {
  if (!access && !port) return { mounts: [], command: [] };
  const folder = join(temp, 'sockets');
  await mkdir(folder);
  // A socket's path may have 107 bytes, and this name for the folder is always short.
  const short = `/proc/self/fd/${cleanup.use(await open(folder)).fd}`;
  const inside = join(INSIDE, 'sockets');
  const routes: Routes = { outward: [] };

  if (access) {
    cleanup.use(await listen(createProxy(access), { path: join(short, 'proxy') }));
    routes.outward.push({ host: '127.0.0.1', port: PROXY_PORT, path: join(inside, 'proxy') });
    const local = new Map(access.endpoints.filter(({ host }) => isLoopback(host)).map((each) => [each.port, each]));
    for (const target of local.values()) {
      const name = `${target.port}`;
      const server = createServer(STREAMING, (client) => splice(client, dial(target, access)));
      cleanup.use(await listen(server, { path: join(short, name) }));
      for (const host of new Set(['127.0.0.1', '::1', ...(target.host.startsWith('127.') ? [target.host] : [])])) {
        routes.outward.push({ host, port: target.port, path: join(inside, name) });
      }
    }
  }
  if (port) {
    const server = createServer(STREAMING, (client) => splice(client, connectInside(join(folder, 'server'))));
    cleanup.use(await listen(server, { host: '127.0.0.1', port }));
    routes.inward = { path: join(inside, 'server'), port };
  }

  const [relay = '', sockets = ''] = ['relay', 'sockets'].map((name) => siblingModule(import.meta.url, name));
  const code = [relay, sockets].flatMap((file) => ['--ro-bind', file, join(INSIDE, basename(file))]);
  return {
    mounts: ['--bind', folder, inside, ...code],
    command: [process.execPath, join(INSIDE, basename(relay)), JSON.stringify(routes)],
  };
}

/** The step could put a symlink to one of the host's sockets in this place, so none is followed. */
async function connectInside(path: string) {
  await using file = await open(path, O_PATH | constants.O_NOFOLLOW);
  if (!(await file.stat()).isSocket()) throw new Error(`${path} is not a socket`);
  return await connected(connect({ path: `/proc/self/fd/${file.fd}`, ...STREAMING }));
}
