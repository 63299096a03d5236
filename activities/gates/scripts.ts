import { posix } from 'node:path';
import { parse } from 'shell-quote';

const INTERPRETER = /^(node|tsx|ts-node|deno|bun|sh|bash|zsh|dash|python[\d.]*|ruby|perl|php)$/;
const PACKAGE_MANAGER = /^(npm|pnpm|yarn|bun)$/;
const PREFIX = /^(\w+=.*|env|exec|time|nice|npx)$/s;
/** After one of these the interpreter runs no script: its operand is code, or a file that it only reads. */
const NO_SCRIPT = /^(-[cepmn]|--check|--eval|--print)$/;

/** The simple commands of a shell line, each as its words. */
function simpleCommands(line: string): string[][] {
  const commands: string[][] = [[]];
  for (const token of parse(line)) {
    if (typeof token === 'string') commands.at(-1)?.push(token);
    else commands.push([]);
  }
  return commands.map((words) => words.slice(words.findIndex((word) => !PREFIX.test(word))));
}

/**
 * The files that these commands run, following `package.json` scripts. Files that they only name are left out:
 * in `node bench.js src/sort.js` the second is what is being improved.
 */
export function scriptsRunBy(lines: string[], packageScripts: Record<string, string>): string[] {
  const files = new Set<string>();
  // A set visits what is added while it is walked, and each line only once.
  const queue = new Set(lines);
  for (const line of queue) {
    for (const [program = '', ...words] of simpleCommands(line)) {
      const name = posix.basename(program);
      const operands = words.filter((word) => !word.startsWith('-') && word !== 'run' && word !== 'run-script');
      const [first] = operands;
      if (program.includes('/')) files.add(program);
      if (name === 'make') files.add('Makefile');
      if (INTERPRETER.test(name) && first && !words.slice(0, words.indexOf(first)).some((word) => NO_SCRIPT.test(word)))
        files.add(first);
      if (PACKAGE_MANAGER.test(name)) {
        files.add('package.json');
        const script = first === 't' ? 'test' : first;
        for (const key of [`pre${script}`, `${script}`, `post${script}`])
          if (Object.hasOwn(packageScripts, key)) queue.add(String(packageScripts[key]));
      }
    }
  }
  return [...files].map((file) => posix.normalize(file));
}
