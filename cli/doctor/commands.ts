import { posix } from 'node:path';
import which from 'which';
import { packageScriptsIn } from '../../candidates/scope/scripts.ts';
import type { ConfigFile } from '../../config/schema.ts';
import { within } from '../../platform/confinement/paths.ts';
import { gitIn } from '../../platform/git/git.ts';
import type { Repository } from '../../platform/git/repository.ts';
import { wordsOf } from '../../platform/shell.ts';

const BUILT_IN =
  /^(cd|export|set|unset|echo|printf|test|true|false|exit|eval|trap|read|wait|ulimit|umask|command|source|for|while|until|case|esac|elif|fi|done|[.:[}])$/;
const PACKAGE_SCRIPT = /^(?:(?:npm|pnpm) run(?:-script)? (?:-\S+ )*([\w:.-]+)|npm (test|start))(?:\s|$)/;
/** What the shell works out is not known before it runs. */
const COMPUTED = /[$`*?{<>]/;
const MADE_BY_SETUP = /(^|\/)(node_modules|\.?venv|vendor)\//;
const MEASURES_OR_TESTS = /(^|\/)(bench|test|check|perf)[^/]*$|^(bench|test)/;

/** Each command of a config, under its key. */
export const commandsOf = ({ setup, build, checks, fitness, behaviour }: ConfigFile) =>
  [
    ['setup', setup],
    ['build', build],
    ...checks.map((check) => ['check', check]),
    ['benchmark', fitness.command?.run],
    ['holdout', fitness.command?.holdout?.run],
    ['behaviour', behaviour.command],
  ].filter((entry): entry is [string, string] => entry[1] !== undefined);

/** Why a command cannot run in a fresh checkout of HEAD, as far as that shows without running it. */
export async function whyCannotRun(command: string, config: ConfigFile, { root, head, subdir }: Repository) {
  const git = gitIn(root);
  const inHead = (path: string) => posix.join(subdir, path);
  const mayBeMade = (path: string) =>
    config.copy.some((copied) => within(path, copied)) ||
    (Boolean(config.setup ?? config.build) && (MADE_BY_SETUP.test(path) || !MEASURES_OR_TESTS.test(path)));

  let cwd = '.';
  const words = wordsOf(command);
  for (const [at, { text, index, isProgram, isScript }] of words.entries()) {
    // From here on, programs may come from another PATH, and a failure may be foreseen.
    if (/^(PATH=|source$|\.$|npx$|uv$|if$|for$|case$)/.test(text) || command.startsWith('||', index)) return undefined;
    if (isProgram && text === 'cd') cwd = posix.join(cwd, words[at + 1]?.text ?? '');
    if (COMPUTED.test(text + cwd) || /^[/~]/.test(text) || cwd.startsWith('..')) continue;
    if (isScript) {
      const path = posix.join(cwd, text);
      const found = await Promise.all(
        [path, `${path}.js`].map((each) => git.resolve(`${head}:${inHead(each)}`.replace(/:\.$/, ':'))),
      );
      if (!found.some(Boolean) && !mayBeMade(path))
        return `${path} is not in the last commit. Commit it, or mend the command.`;
    } else if (isProgram && !BUILT_IN.test(text) && !which.sync(text, { nothrow: true })) {
      return `${text} is not on PATH. Install it, or give its path.`;
    }
    const [, named, implied] = (isProgram && PACKAGE_SCRIPT.exec(command.slice(index))) || [];
    const script = named ?? implied;
    if (!script || / (--if-present|--prefix|--workspaces?|-w|-r|--filter)\b/.test(command)) continue;
    const manifest = posix.join(cwd, 'package.json');
    if (!Object.hasOwn(packageScriptsIn((await git.file(head, inHead(manifest)))?.toString()), script))
      return `the committed ${manifest} has no script "${script}".`;
  }
  return undefined;
}
