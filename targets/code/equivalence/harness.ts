import { copyFile, mkdtemp, readdir, realpath, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { build } from 'esbuild';
import { removeTree, siblingModule } from '../../../platform/files.ts';

const PYTHON = join(import.meta.dirname, 'python');
const PROGRAMS = ['recorder', 'hooks', 'replayer'];

/** They run on the project's Node, which may be too old to read TypeScript. */
async function bundle() {
  const entryPoints = PROGRAMS.map((name) => ({ in: siblingModule(import.meta.url, `node/${name}`), out: name }));
  const options = { bundle: true, platform: 'node', target: 'node18', outdir: '/', write: false } as const;
  return (await build({ ...options, entryPoints, outExtension: { '.js': '.cjs' } })).outputFiles;
}

let bundled: ReturnType<typeof bundle> | undefined;

/** A folder with the recorders and replayers, for one step: that may write to it. */
export async function openHarness(scratch: string) {
  const dir = await realpath(await mkdtemp(join(scratch, 'harness-')));
  bundled ??= bundle();
  const scripts = (await readdir(PYTHON)).filter((name) => name.endsWith('.py'));
  await Promise.all([
    ...(await bundled).map(({ path, contents }) => writeFile(join(dir, path), contents)),
    ...scripts.map((name) => copyFile(join(PYTHON, name), join(dir, name))),
  ]);
  return { dir, [Symbol.asyncDispose]: () => removeTree(dir) };
}
