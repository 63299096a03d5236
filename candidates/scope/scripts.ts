import { posix } from 'node:path';
import { z } from 'zod';
import { parseJson } from '../../platform/json.ts';
import { quoted, type Word, wordsOf } from '../../platform/shell.ts';

const PACKAGE_MANAGER = /^(npm|pnpm|yarn|bun)$/;
const IMPLIED_ENDINGS = ['', '.js', '.py'];
/** After one of these an interpreter only reads the file. */
const SYNTAX_CHECK = /^(-n|-l|--check)$/;
/** Wherever one of these stands it begins a command, so that no list of wrappers has to be complete. */
const INTERPRETER = /^((ba|da|k|z)?sh|node|deno|bun|tsx|ts-node|vite-node|babel-node|python[\d.]*|ruby|perl|php)$/;
/** Programs that run a script which they are given, with no interpreter's name before it. */
const WRAPPER =
  /^(cross-env|dotenvx?|env-cmd|taskset|chrt|ionice|nice|numactl|setarch|stdbuf|timeout|xvfb-run|perf|valgrind|c8|nyc|coverage|poetry|pipenv|pdm|hatch|bundle)$/;
/** Programs whose arguments are whole commands, and those that take one after `-c`. */
const TAKES_COMMANDS = /^(eval|concurrently|cross-env-shell)$/;
const SHELL = /^((ba|da|k|z)?sh|npx|npm|flock|script)$/;
const RUNS_PACKAGE_SCRIPTS = /^(npm-run-all2?|run-[sp]|--run|turbo|start-server-and-test)$/;
const FOLDER_OPTION = /^(--prefix|--cwd|--dir|-C)$/;
const TEST_RUNNER = /^(--test|vitest|jest|_?mocha|ava|tape?|uvu|jasmine|borp|playwright|py\.?test|unittest|bats)$/;
/** These take every script in a folder for a test, unless it is one where tests lie beside the code. */
const RUNS_WHOLE_FOLDER = /^(--test|_?mocha|tap|uvu)$/;
const SOURCE_FOLDER = /^(\.\/)?(\.?$|(src|source|lib|app|packages)(\/|$))|^\d*[<>]/;
const LOADS_FILE = /^(-r|-c|--(require|import|loader|config|file|setup\w*|preload|test-global-setup))$/;
/** With these, a test runner's argument is the code under test. */
const NAMES_SOURCE = { next: /^-.*(cov|include|exclude|ignore|watch|source)/i, all: /^-*(\w*related|doctest)/i };
const CODE_FILE = /\.([cm]?[jt]sx?|py|bats|\{.*\})$/;
/** A shell script also runs the program that is being improved. Only its name tells a check from that. */
const NAMED_AS_CHECK =
  /(^|[/._-])(test|spec|check|verify|validate|assert|lint|smoke|bench(mark)?|measure|ci)s?([/._-]|$)/i;

/** A script that changes folder and calls itself would never end. */
const MOST_LINES = 1000;

const Manifest = z.object({ scripts: z.record(z.string(), z.coerce.string()) });

/** The scripts of a `package.json`. One that is missing or broken has none. */
export const packageScriptsIn = (manifest = '') => Manifest.safeParse(parseJson(manifest)).data?.scripts ?? {};

interface Line {
  text: string;
  cwd: string;
  /** It comes from a shell script, a Makefile or an argument that may be no command at all. */
  isIndirect: boolean;
}

/** What one simple command uses. Paths start from its working folder. */
interface Uses {
  scripts: string[];
  tests: string[];
  packageScripts: string[];
  lines: Omit<Line, 'cwd'>[];
}

/** The arguments of each simple command of a line, with `--option=value` as two. */
function commandsOf(line: string): string[][] {
  const commands: Word[][] = [[]];
  for (const word of wordsOf(line)) {
    if (/^[;&|()\n]$/.test(word.text)) commands.push([]);
    else commands.at(-1)?.push(word);
  }
  return commands.map((words) => words.flatMap(({ text }) => /^(--[\w-]+)=(.*)$/s.exec(text)?.slice(1) ?? text));
}

/** The script among a wrapper's arguments: the first path, unless another program's name comes before it. */
function wrappedIn(args: string[]): string[] {
  const isFile = (word: string) => /^[\w/.-]+\.(sh|py|[cm]?js)$/.test(word);
  const program = args.find((word, at) => {
    const option = /^--?\w.*/.exec(args[at - 1] ?? '')?.[0];
    if (INTERPRETER.test(word) || TEST_RUNNER.test(word)) return true;
    if (option) return isFile(word) && !NAMES_SOURCE.next.test(option);
    return !/^(-|\d|\w+=|(run|exec|stat|record)$)/.test(word);
  });
  return program && (isFile(program) || /\/\w+$/.test(program)) ? [program] : [];
}

function scriptsIn(words: string[]): string[] {
  const runFrom = (at: number) => {
    const own = wordsOf(words.slice(at).map(quoted).join(' '));
    const isRun = ({ isScript }: Word, index: number) => isScript && !SYNTAX_CHECK.test(own[index - 1]?.text ?? '');
    return own.filter(isRun).map(({ text }) => text);
  };
  return words.flatMap((word, at) => {
    if (WRAPPER.test(posix.basename(word))) return wrappedIn(words.slice(at + 1));
    return at === 0 || INTERPRETER.test(posix.basename(word)) ? runFrom(at) : [];
  });
}

function usesOf(words: string[]): Uses {
  const uses: Uses = { scripts: scriptsIn(words), tests: [], packageScripts: [], lines: [] };
  const follows = (pattern: RegExp, at: number) =>
    words.slice(0, at).some((word) => pattern.test(posix.basename(word)));
  for (const [at, word] of words.entries()) {
    const previous = words[at - 1] ?? '';
    if (previous === '-m') uses.scripts.push(word.replaceAll('.', '/'));
    if (word === 'make') uses.scripts.push('Makefile');
    const isCommand = follows(TAKES_COMMANDS, at) || (/^(-[a-z]*c|--call)$/.test(previous) && follows(SHELL, at));
    if (isCommand || /\s/.test(word)) uses.lines.push({ text: word, isIndirect: !isCommand });
    if (follows(RUNS_PACKAGE_SCRIPTS, at) && !word.startsWith('-')) uses.packageScripts.push(word);
    if (/^(npm|pnpm|yarn):/.test(word)) uses.packageScripts.push(word.replace(/^\w+:/, ''));
    if (PACKAGE_MANAGER.test(word)) {
      const isName = (next: string, index: number) =>
        index > at && !/^(-|run$|run-script$)/.test(next) && !FOLDER_OPTION.test(words[index - 1] ?? '');
      uses.packageScripts.push(words.find(isName)?.replace(/^t$/, 'test') ?? '');
    }
    if (!follows(TEST_RUNNER, at) || word.startsWith('-') || /\s/.test(word)) continue;
    const isTestFile = CODE_FILE.test(word) && !NAMES_SOURCE.next.test(previous) && !follows(NAMES_SOURCE.all, at);
    const isOperand = /^(?!-|\d*[<>])|^--(test|recursive)$/.test(previous);
    const isTestFolder = isOperand && follows(RUNS_WHOLE_FOLDER, at) && !SOURCE_FOLDER.test(word);
    if (LOADS_FILE.test(previous)) uses.scripts.push(word);
    else if (isTestFile || isTestFolder) uses.tests.push(word);
  }
  return uses;
}

/** The commands in a shell script or a Makefile. Other files have none. */
function commandsIn(path: string, text: string): string | undefined {
  if (posix.basename(path) === 'Makefile') return text.match(/(?<=^\t[@+-]*)[^@+-].*/gm)?.join('\n');
  const isShell = /\.(ba)?sh$/.test(path) || /^#!.*sh\b/.test(text);
  return isShell ? text.replace(/(^|\s)#.*/g, '').replaceAll('\\\n', ' ') : undefined;
}

/** The lines of the package scripts that a name stands for. It may end in `*`, as with npm-run-all. */
function linesOfScript(name: string, scripts: Record<string, string>): string[] {
  const isMeant = (key: string) => (name.endsWith('*') ? key.startsWith(name.replace(/\*+$/, '')) : key === name);
  return Object.entries(scripts)
    .filter(([key]) => isMeant(key) || isMeant(key.replace(/^(pre|post)/, '')))
    .map(([, line]) => line);
}

/**
 * The files that these commands run, through wrappers, `package.json` scripts and shell scripts, and the files or
 * globs that they hand to a test runner. Files that they only name are left out: in `node bench.js src/sort.js` the
 * second is what is being improved.
 */
export function filesUsedBy(commands: string[], read: (path: string) => string | undefined) {
  const [scripts, tests] = [new Set<string>(), new Set<string>()];
  // A map visits what is added while it is walked, and each line only once.
  const queue = new Map<string, Line>();
  const visit = (line: Line) => queue.size < MOST_LINES && queue.set(JSON.stringify(line), line);
  for (const text of commands) visit({ text, cwd: '.', isIndirect: false });

  for (const line of queue.values()) {
    let { cwd } = line;
    for (const words of commandsOf(line.text)) {
      // A folder that the shell computes is most often the project's own.
      if (words[0] === 'cd' && /^[\w.]/.test(words[1] ?? '')) cwd = posix.join(cwd, words[1] as string);
      const uses = usesOf(words);
      for (const path of uses.scripts.filter((path) => !posix.isAbsolute(path))) {
        if (line.isIndirect && !NAMED_AS_CHECK.test(path)) continue;
        for (const ending of posix.extname(path) || path === 'Makefile' ? [''] : IMPLIED_ENDINGS)
          scripts.add(posix.join(cwd, path) + ending);
        const text = commandsIn(path, read(posix.join(cwd, path)) ?? '');
        if (text) visit({ text, cwd, isIndirect: true });
      }
      for (const path of uses.tests) tests.add(posix.join(cwd, path));
      for (const { text, isIndirect } of uses.lines) visit({ text, cwd, isIndirect: isIndirect || line.isIndirect });
      const folder = posix.join(cwd, words.find((_, at) => FOLDER_OPTION.test(words[at - 1] ?? '')) ?? '');
      const manifest = posix.join(folder, 'package.json');
      for (const name of uses.packageScripts) {
        if (line.isIndirect && !NAMED_AS_CHECK.test(name)) continue;
        scripts.add(manifest);
        for (const text of linesOfScript(name, packageScriptsIn(read(manifest))))
          visit({ text, cwd: folder, isIndirect: false });
      }
    }
  }
  return { scripts: [...scripts], tests: [...tests] };
}

/** The files that these commands run, given the scripts of the project's `package.json`. */
export const scriptsRunBy = (lines: string[], scripts: Record<string, string>): string[] =>
  filesUsedBy(lines, (path) => (path === 'package.json' ? JSON.stringify({ scripts }) : undefined)).scripts;
