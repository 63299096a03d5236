// Preloaded into each Node process of the checks and the benchmark. Whatever loads a file of the library for a caller
// outside it hands that caller a stand-in, which records the calls. No file is changed, so linters see nothing.
import { readFileSync } from 'node:fs';
import Module from 'node:module';
import { join, relative } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import vm from 'node:vm';
import type { RecorderSetup } from '../protocol.ts';
import { type Bag, type Fn, isObject } from './objects.ts';
import { createTape } from './tape.ts';
import { createWatcher } from './watch.ts';

const setup: RecorderSetup = JSON.parse(readFileSync(join(__dirname, 'setup.json'), 'utf8'));
const files = new Set(setup.files.map((file) => join(setup.root, file)));
const isLibrary = (file: string) => files.has(file.startsWith('file:') ? fileURLToPath(file) : file);
const isProject = (file: string) =>
  file.startsWith(setup.root) && !/\/node_modules\//.test(file.slice(setup.root.length));
const watcher = createWatcher(createTape(join(__dirname, 'calls'), setup.isBenchmark), isLibrary);
const watch = (exports: unknown, file: string, key?: string) => watcher(exports, relative(setup.root, file), key);

/** The file that each loaded module of the library came from, by its exports. */
const loaded = new WeakMap<object, string>();
function watchIfLibrary(exports: unknown) {
  const file = isObject(exports) && loaded.get(exports);
  return file ? watch(exports, file) : exports;
}

interface CommonJs {
  _load(request: string, parent: NodeJS.Module | undefined, isMain: boolean, ...more: unknown[]): unknown;
  _resolveFilename(request: string, parent: NodeJS.Module | undefined): string;
  _cache: Record<string, NodeJS.Module | undefined>;
}

function hookRequire(loader: CommonJs) {
  const load = loader._load;
  loader._load = function (request, parent, isMain, ...more) {
    const exports = load.call(this, request, parent, isMain, ...more);
    const from = parent?.filename;
    if (isMain || Module.isBuiltin(request) || (from ? isLibrary(from) || !isProject(from) : !isLibrary(request)))
      return exports;
    let file: string;
    try {
      file = loader._resolveFilename(request, parent);
    } catch {
      // A mock has no file.
      return exports;
    }
    if (!isLibrary(file)) return exports;
    // An `import` has no parent, and takes the exports from the cache.
    const cached = from ? undefined : loader._cache[file];
    if (cached) cached.exports = watch(exports, file);
    return watch(exports, file);
  };
}

/** Jest and Vitest make each module a function by `vm`, and hand it their own `require` or `import`. */
function hookModule(run: unknown, file: string | undefined, parameters: () => string[]): unknown {
  if (typeof run !== 'function' || !file || !isProject(file)) return run;
  const names = parameters();
  return function (this: unknown, ...args: unknown[]) {
    const given = (name: string) => args[names.indexOf(name)];
    if (isLibrary(file)) {
      const result = run.apply(this, args);
      for (const exports of [given('__vite_ssr_exports__') ?? (given('module') as Bag | undefined)?.exports])
        if (isObject(exports) && !loaded.has(exports)) loaded.set(exports, file);
      return result;
    }
    const watching = args.map((arg, index) => {
      if (!/^(require|__vite_ssr_(dynamic_)?import__)$/.test(names[index] ?? '')) return arg;
      return new Proxy(arg as Fn, {
        apply(load, self, request) {
          const exports = Reflect.apply(load, self, request);
          return names[index] === 'require' ? watchIfLibrary(exports) : Promise.resolve(exports).then(watchIfLibrary);
        },
      });
    });
    return run.apply(this, watching);
  };
}

function hookRunners() {
  const { compileFunction, runInThisContext, Script } = vm;
  const parametersIn = (code: string) => () => (/\(([\w$,\s]*)\)/.exec(code)?.[1] ?? '').split(/\s*,\s*/);
  const fileOf = (options?: string | { filename?: string }) =>
    typeof options === 'string' ? options : options?.filename;
  Object.assign(vm, {
    compileFunction: (code: string, names: string[] = [], options?: vm.CompileFunctionOptions) =>
      hookModule(compileFunction(code, names, options), fileOf(options), () => names),
    runInThisContext: (code: string, options?: vm.RunningCodeOptions) =>
      hookModule(runInThisContext(code, options), fileOf(options), parametersIn(code)),
    Script: class extends Script {
      #hook: (run: unknown) => unknown;
      constructor(code: string, options?: vm.ScriptOptions) {
        super(code, options);
        this.#hook = (run) => hookModule(run, fileOf(options), parametersIn(code));
      }
      override runInContext(context: vm.Context, options?: vm.RunningScriptOptions) {
        const result = super.runInContext(context, options);
        const key = 'Object.<anonymous>';
        return result?.[key] ? { [key]: this.#hook(result[key]) } : this.#hook(result);
      }
    },
  });
  Module.syncBuiltinESMExports();
}

hookRequire(Module as unknown as CommonJs);
hookRunners();
Object.defineProperty(globalThis, Symbol.for('pawl.watch'), { value: watch });
// The hooks cost each process a thread, so a project without ES modules does without them.
if (setup.hasModules && process.argv[1] !== undefined)
  Module.register(pathToFileURL(join(__dirname, 'hooks.cjs')), { data: setup });
