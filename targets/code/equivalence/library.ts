import { glob, readFile, realpath, stat } from 'node:fs/promises';
import { basename, join, posix } from 'node:path';
import type { Config } from '../../../config/schema.ts';
import { parseJson } from '../../../platform/json.ts';
import { scopeMatcher } from '../../../platform/protected.ts';

const MOST = { files: 20_000, read: 2000, bytes: 500_000, words: 5000 };
const CODE = /(?<!\.d)\.([cm]?[jt]sx?|py)$/;
const TYPES = /\.(d\.[cm]?ts|pyi)$/;
const FOREIGN = new Set(['node_modules', 'site-packages', '__pycache__', 'coverage']);
const BUILT = /(^|\/)(dist|build|lib|out|cjs|esm)\//;
const USUAL_ENTRY = /^((src|lib|source)\/)?index\.\w+$/;

/** What pawl knows of the library from its files on the starting commit. */
export interface Library {
  /** The code that a candidate can change, or that a build makes of it. */
  files: string[];
  /** The files through which the package is used. */
  entries: string[];
  /** The field names that tests, benchmarks, types and the README use. */
  words: string[];
  hasModules: boolean;
  /** Whether it declares what its functions take. */
  isTyped: boolean;
  /** Whether a test runner compiles it, so that Node alone may not load it. */
  isCompiled: boolean;
}

export const isCode = (path: string) => CODE.test(path);

/** The files that a manifest's `main` or `exports` names, with the endings that Node would try. */
function filesNamedBy(field: unknown): string[] {
  if (typeof field === 'object' && field !== null) return Object.values(field).flatMap(filesNamedBy);
  if (typeof field !== 'string') return [];
  return ['', '.js', '/index.js'].map((ending) => posix.normalize(field + ending));
}

async function listFiles(dir: string): Promise<string[]> {
  const paths = [];
  const exclude = (path: string) => FOREIGN.has(basename(path));
  for await (const path of glob('**/*.{js,cjs,mjs,jsx,ts,cts,mts,tsx,py,pyi,md,rst}', { cwd: dir, exclude }))
    if (paths.push(path) >= MOST.files) break;
  return paths.sort();
}

/** `dir` is a build of the starting commit. */
export async function surveyLibrary(config: Config, dir: string): Promise<Library> {
  const root = await realpath(dir);
  async function read(path: string) {
    const size = await stat(join(root, path)).catch(() => undefined);
    return size?.isFile() && size.size <= MOST.bytes ? readFile(join(root, path), 'utf8') : '';
  }
  async function textOf(paths: string[]) {
    const texts = [];
    for (const path of paths.slice(0, MOST.read)) texts.push(await read(path));
    return texts.join('\n');
  }

  const paths = await listFiles(root);
  const isInScope = scopeMatcher(config);
  const isUnprotected = scopeMatcher({ ...config, scope: { ...config.scope, allow: ['**'], deny: [] } });
  const isBuilt = (path: string) => config.build !== undefined && BUILT.test(path) && isUnprotected(path);
  const files = paths.filter((path) => isCode(path) && (isInScope(path) || isBuilt(path)));
  const callers = paths.filter((path) => (isCode(path) && !isUnprotected(path)) || /^readme\./i.test(path));
  const types = paths.filter((path) => TYPES.test(path));

  const manifest = await read('package.json');
  const { main, module, exports } = Object(parseJson(manifest));
  const named = filesNamedBy([main, module, exports]);
  const entries = files.filter((path) => named.includes(path) || (manifest !== '' && USUAL_ENTRY.test(path)));
  // Where the scope is a part of the package, or `exports` has a pattern, the entries do not show all that is offered.
  const hasAllEntries = !named.some((path) => path.includes('*') || (paths.includes(path) && !files.includes(path)));
  const source = await textOf(files);
  const used = (await textOf(callers)).match(/(?<=\.)[a-z]\w*\b(?!\()/gi) ?? [];
  const declared = (await textOf(types)).match(/(?<=^\s*(readonly )?)[a-z]\w*(?=\??:)/gim) ?? [];
  return {
    files,
    entries: hasAllEntries ? entries : [],
    words: [...new Set([...used, ...declared])].slice(0, MOST.words),
    hasModules: /(^|[;}])\s*export\s*[\s{*]/m.test(source),
    isTyped: types.length > 0 || files.some((path) => /\.[cm]?tsx?$/.test(path)) || /\) -> \S+.*:$/m.test(source),
    isCompiled: /"(vitest|jest|@babel\/register)"\s*:/.test(manifest),
  };
}
