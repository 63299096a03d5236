import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { compareBehaviour } from '../../../../candidates/behaviour.ts';
import { createCode } from '../../../../targets/code/index.ts';
import { folder } from '../../../support/files.ts';
import { openGate } from '../../../support/gate.ts';

const sourcesIn = (dir) =>
  globSync('**/*.{js,cjs,mjs,ts,py,json}', { cwd: dir, exclude: (path) => path.endsWith('node_modules') });

/** The real gate on a library whose commits are folders. `scripts` are those that the commands run; `seed` replaces the drawn one. */
export async function openLibraryGate(original, { bench, checks = [], scripts = [], seed = 0, ...keys }) {
  const gate = await openGate(original, {
    checks,
    fitness: { command: { run: bench, metrics: { ms: { goal: 'min' } } } },
    ...keys,
  });
  const read = (dir, path) => readFileSync(join(dir, path), 'utf8');
  const { run } = gate;
  Object.assign(run.config, { judges: { scripts } });
  Object.assign(run, {
    scratch: folder(),
    async changedPaths(from, to) {
      const before = new Set(sourcesIn(from));
      return sourcesIn(to).filter((path) => !before.has(path) || read(from, path) !== read(to, path));
    },
  });
  const code = createCode();
  const seeded = { ...code, compareBehaviour: (own, comparing) => code.compareBehaviour(own, { ...comparing, seed }) };
  const step = { run, targets: [seed ? seeded : code], signal: new AbortController().signal };
  return { ...gate, check: (candidate, base?) => compareBehaviour(step, candidate, base) };
}

/** The same for a library given as files. `check` takes the files that a candidate replaces. */
export async function libraryOf(files, keys) {
  const gate = await openLibraryGate(folder(files), keys);
  return {
    ...gate,
    check: (changes, base?) => gate.check(folder({ ...files, ...changes }), base && folder({ ...files, ...base })),
  };
}
