// Compiles the package into dist/. Node strips no types below node_modules, and modules find their child processes
// beside them, so it is compiled file by file.
import { rm, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { execa } from 'execa';
import { PACKAGE_ROOT } from '../activities/files.ts';
import { bundleWorkflows, PREBUILT_BUNDLE } from '../workers/bundle.ts';

const tsc = (...args: string[]) => execa('tsc', args, { cwd: PACKAGE_ROOT, preferLocal: true, stdio: 'inherit' });

await rm(dirname(PREBUILT_BUNDLE), { recursive: true, force: true });
// Checking types is `npm run typecheck`'s job.
const compiled = tsc('--noCheck').then(() => tsc('--project', 'client'));
const [bundle] = await Promise.all([bundleWorkflows(), compiled]);
await writeFile(PREBUILT_BUNDLE, bundle);
