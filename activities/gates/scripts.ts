import { posix } from 'node:path';
import { wordsOf } from '../agents/scripts.ts';

const PACKAGE_MANAGER = /^(npm|pnpm|yarn|bun)$/;
/** After one of these an interpreter only reads the file. */
const SYNTAX_CHECK = /^(-n|-l|--check)$/;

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
    for (const [index, { text, isScript }] of words.entries()) {
      if (isScript && !SYNTAX_CHECK.test(words[index - 1]?.text ?? '')) files.add(posix.normalize(text));
      if (text === 'make') files.add('Makefile');
      if (!PACKAGE_MANAGER.test(text)) continue;
      files.add('package.json');
      const name = words.slice(index + 1).find((word) => !/^(-|run$|run-script$)/.test(word.text))?.text;
      const script = name === 't' ? 'test' : name;
      for (const key of [`pre${script}`, `${script}`, `post${script}`])
        if (Object.hasOwn(packageScripts, key)) queue.add(String(packageScripts[key]));
    }
  }
  return [...files];
}
