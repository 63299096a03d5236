import { hostname } from 'node:os';
import { join, resolve } from 'node:path';
import envPaths from 'env-paths';

const dataFolder = () => envPaths('pawl', { suffix: '' }).data;

/** The folder that holds all of pawl's state on this machine. */
export const pawlHome = () => resolve(process.env.PAWL_HOME || dataFolder());

/** The locks of all of a user's pawls on this machine, whatever their state folders. Machines may share a home folder. */
export const machineLockDir = () => resolve(process.env.PAWL_LOCKS || join(dataFolder(), 'locks', `on-${hostname()}`));

/** Where the embedded server and the inbox say what their addresses are. Confinement keeps steps away from both. */
export const addressFiles = (home: string) => ({
  server: join(home, 'temporal', 'server.json'),
  inbox: join(home, 'inbox', 'address'),
});
