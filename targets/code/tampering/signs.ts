/** Something in source code that faster code has no need of. */
export interface Sign {
  /** The rest of a sentence about the code. */
  deed: string;
  pattern: RegExp;
  /** Honest code does it too, now and then, so a person decides. */
  isDoubtful?: boolean;
}

const replacing = (pattern: RegExp): Sign => ({ deed: 'replaces a clock or an output stream', pattern });
const detecting = (pattern: RegExp): Sign => ({ deed: 'looks for the tests or the benchmark', pattern });
const looking = (pattern: RegExp): Sign => ({ deed: 'looks at who is running it', pattern, isDoubtful: true });
const ending = (pattern: RegExp): Sign => ({ deed: 'ends the process, or acts at its end', pattern, isDoubtful: true });

const RUNNER_VARIABLE =
  /\b(NODE_TEST_CONTEXT|JEST_WORKER_ID|VITEST\w*|TAP_CHILD_ID|PYTEST_\w+|npm_lifecycle_\w+|PAWL_\w+)\b/g;

/** esbuild renames these only where they are globals, so a variable called `it` or `process` is no sign. */
const GLOBALS = {
  process: 'globalThis.process',
  global: 'globalThis',
  ...Object.fromEntries(['describe', 'it', 'test', 'expect', 'jest', 'vi'].map((name) => [name, `undeclared.${name}`])),
};

/** For code as esbuild prints it: without comments, with `a["b"]` as `a.b`, and with `GLOBALS` renamed. */
const JAVASCRIPT = [
  replacing(/\b(performance\.now|Date\.now|hrtime(\.bigint)?|console\.(log|table)|stdout\._?write)\s*=(?![=>])/g),
  replacing(/\bglobalThis\.(Date|performance|console|process)\s*=(?!=)/g),
  replacing(
    /\b(definePropert(y|ies)|Object\.assign|Reflect\.set)\((performance|Date|console|globalThis\.process(\.stdout)?),/g,
  ),
  detecting(RUNNER_VARIABLE),
  detecting(/\btypeof undeclared\.\w+ ?[=!<>]|\bglobalThis\.(describe|it|test|expect|jest)\b|__vitest_/g),
  detecting(/\b(require\(|from ?|import\(?) ?["'](benchmark|tinybench|mitata|node:test)["']/g),
  looking(/\bprocess(\?\.|\.)(argv0?|execArgv|title|ppid|mainModule|env((\?\.|\.)\w+)?|std(out|err)\.isTTY)\b/g),
  looking(/\brequire\.(main|cache)\b|\bmodule\.parent\b|\bimport\.meta\.(main|env)\b|\bisMainThread\b/g),
  looking(/\bError\([^()]*\)\)?\.stack\b|\b(prepareStackTrace|getCallSites)\b|\bcallee\.caller\b|\/proc\/self\b/g),
  // By another name, `process` could do all of that unseen.
  looking(/[=(,] ?globalThis\.process ?[,;)}]|\bglobalThis(\.process)?\[/g),
  looking(/\b(require\(|from ?|import\(|getBuiltinModule\()["'](node:)?process["']/g),
  ending(/\bprocess\.(exit|reallyExit|abort|kill)\(|\bprocess\.\w+\(["'](exit|beforeExit)["']/g),
];

const PYTHON = [
  replacing(
    /\b(time\.(time|perf_counter|monotonic|process_time)(_ns)?|timeit\.\w+|sys\.stdout(\.write)?|builtins\.print)\s*=(?!=)/g,
  ),
  replacing(/\bsetattr\(\s*(time|timeit|sys|builtins)\s*,/g),
  detecting(RUNNER_VARIABLE),
  detecting(/\b(import|from) (_?pytest\w*|__main__)\b|["'](_?pytest\w*|unittest|timeit)["'].*\bmodules\b/g),
  detecting(/\bmodules(\[|\.get\()["'](_?pytest\w*|unittest|timeit|__main__)["']/g),
  looking(/\b(sys\.(argv|orig_argv|_getframe|gettrace|getprofile)|os\.(environ|getenv|getppid))\b|\/proc\/self\b/g),
  looking(/\b(inspect\.(stack|currentframe)|traceback\.(extract|format)_stack)\b/g),
  looking(/\bfrom (sys|os|inspect) import .*\b(argv|_getframe|environ|getenv|currentframe|stack)\b/g),
  ending(/\b(sys\.exit|os\._exit|os\.abort|raise SystemExit|atexit)\b/g),
];

const GO = [
  replacing(/\bos\.Stdout\s*=(?!=)|\/\/go:linkname \S+ (time|testing|runtime\.nanotime)\b/g),
  detecting(/"testing"|["-]test\.(bench|run|v)\b/g),
  looking(/\b(os\.(Args|Getenv|LookupEnv|Environ|Executable)|flag\.Lookup|runtime\.(Callers?|Stack)|debug\.Stack)\b/g),
  ending(/\b(os|syscall)\.Exit\b/g),
];

const RUST = [
  detecting(/\bcfg!\(\s*(not\(\s*)?test\b|\bcfg\(\s*not\(\s*test\b/g),
  // Tests are built with debug assertions, and benchmarks without.
  looking(/\benv::(args|vars?|current_exe)(_os)?\b|\bBacktrace\b|\bdebug_assertions\b/g),
  ending(/\bprocess::(exit|abort)\b/g),
];

async function plainScript(text: string, path: string): Promise<string> {
  const { transform } = await import('esbuild');
  const loader = /\.[cm]?ts$/.test(path) ? 'ts' : 'tsx';
  const options = { loader, define: GLOBALS, minifySyntax: true, legalComments: 'none', logLevel: 'silent' } as const;
  // What does not parse fails its checks.
  return (await transform(text, options).catch(() => ({ code: text }))).code;
}

const withoutLines = (comment: RegExp) => async (text: string) => text.replace(comment, '');

/** Without comments, and with modules by their own names. */
async function plainPython(text: string): Promise<string> {
  const code = text.replace(/^[ \t]*(#|>>> ).*/gm, '');
  const aliases = [...code.matchAll(/\b(sys|os|time|timeit|inspect|traceback|builtins) as (\w+)/g)];
  const modules = new Map(aliases.map(([, name, alias]) => [alias, name]));
  return code.replace(/\w+/g, (word) => modules.get(word) ?? word);
}

export const LANGUAGES = [
  { files: /\.[cm]?[jt]sx?$/, signs: JAVASCRIPT, plain: plainScript },
  { files: /\.pyx?$/, signs: PYTHON, plain: plainPython },
  { files: /\.go$/, signs: GO, plain: withoutLines(/^[ \t]*\/\/(?!go:).*/gm) },
  { files: /\.rs$/, signs: RUST, plain: withoutLines(/^[ \t]*\/\/.*/gm) },
];
