// Compiles the package into dist/. Node strips no types below node_modules, and modules find their child processes
// beside them, so it is compiled file by file.
import { cp, glob, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { PACKAGE_ROOT } from '../platform/files.ts';
import { bundleWorkflows, PREBUILT_BUNDLE } from '../workers/bundle.ts';

// Checking types is `npm run typecheck`'s job.
const tsc = (project: string) =>
  execa('tsc', ['--noCheck', '--project', project], { cwd: PACKAGE_ROOT, preferLocal: true, stdio: 'inherit' });

await rm(dirname(PREBUILT_BUNDLE), { recursive: true, force: true });
const [bundle] = await Promise.all([bundleWorkflows(), tsc('tsconfig.json'), tsc('client/tsconfig.types.json')]);
await writeFile(PREBUILT_BUNDLE, bundle);
for await (const path of glob('targets/**/*.py', { cwd: PACKAGE_ROOT }))
  await cp(join(PACKAGE_ROOT, path), join(PACKAGE_ROOT, 'dist', path));
