import { resolve } from 'node:path';
import envPaths from 'env-paths';

/** The folder that holds all of pawl's state on this machine. */
export const pawlHome = () => resolve(process.env.PAWL_HOME || envPaths('pawl', { suffix: '' }).data);
