import { posix } from 'node:path';
import { z } from 'zod';
import { parseJson } from '../json.ts';
import { wordsOf } from '../shell.ts';

const PACKAGE_MANAGER = /^(npm|pnpm|yarn|bun)$/;
const IMPLIED_ENDINGS = ['', '.js', '.py'];
/** After one of these an interpreter only reads the file. */
const SYNTAX_CHECK = /^(-n|-l|--check)$/;

const Manifest = z.object({ scripts: z.record(z.string(), z.coerce.string()) });

/** The scripts of a `package.json`. One that is missing or broken has none. */
export const packageScriptsIn = (manifest = '') => Manifest.safeParse(parseJson(manifest)).data?.scripts ?? {};

/**
 * The files that these commands run, following `package.json` scripts. Files that they only name are left out:
 * in `node bench.js src/sort.js` the second is what is being improved.
 */
export function scriptsRunBy(lines: string[], packageScripts: Record<string, string>): string[] {
  const files = new Set<string>();
  // A set visits what is added while it is walked, and each line only once.
  const queue = new Set(lines);
  for (const line of queue) {
    const words = wordsOf(line);
    let cwd = '.';
    const add = (path: string) => {
      for (const ending of posix.extname(path) ? [''] : IMPLIED_ENDINGS) files.add(posix.join(cwd, path) + ending);
    };
    for (const [index, { text, isScript }] of words.entries()) {
      const previous = words[index - 1]?.text ?? '';
      if (previous === 'cd') cwd = posix.join(cwd, text);
      if (previous === '-m') add(text.replaceAll('.', '/'));
      if (isScript && !posix.isAbsolute(text) && !SYNTAX_CHECK.test(previous)) add(text);
      if (text === 'make') add('Makefile');
      if (!PACKAGE_MANAGER.test(text)) continue;
      add('package.json');
      const name = words.slice(index + 1).find((word) => !/^(-|run$|run-script$)/.test(word.text))?.text;
      const script = name === 't' ? 'test' : name;
      for (const key of [`pre${script}`, `${script}`, `post${script}`])
        if (Object.hasOwn(packageScripts, key)) queue.add(String(packageScripts[key]));
    }
  }
  return [...files];
}
