// Node's hooks for `import`. A caller outside the library gets a module that exports stand-ins under the same names.
import { readFileSync } from 'node:fs';
import type { InitializeHook, LoadHook, ResolveHook } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { RecorderSetup } from '../protocol.ts';

const MARK = '?pawl-stand-in';
const DECLARED =
  /(?:^|[;}])\s*export\s+(?:(default)\b|(?:async\s+)?(?:function[\s*]+|(?:abstract\s+)?class\s+|const\s+|let\s+|var\s+|\*\s*as\s+)([\w$]+))/gm;
const LISTED = /(?:^|[;}])\s*export\s*\{([^}]*)\}/gm;
const ALL_OF = /(?:^|[;}])\s*export\s*\*\s*from\s*['"](\.[^'"]*)/gm;

let files: Set<string>;
const isLibrary = (url = '') => url.startsWith('file:') && files.has(fileURLToPath(url));

export const initialize: InitializeHook<RecorderSetup> = (setup) => {
  files = new Set(setup.files.map((file) => join(setup.root, file)));
};

/** Read from the text, since no code may run here. A name that is missed is passed on unwatched. */
function exportsOf(url: string, seen = new Set<string>()): string[] {
  const source = [url, url.replace(/js$/, 'ts'), `${url}.ts`, `${url}/index.ts`].find(isLibrary);
  if (!source || seen.has(source)) return [];
  seen.add(source);
  const text = readFileSync(new URL(source), 'utf8').replace(/^\s*\/\*[\s\S]*?\*\/|^\s*\/\/.*/gm, '');
  const inherited = [...text.matchAll(ALL_OF)].flatMap(([, from = '']) => exportsOf(new URL(from, source).href, seen));
  return [
    ...[...text.matchAll(DECLARED)].map(([, isDefault, name]) => isDefault ?? name ?? ''),
    ...[...text.matchAll(LISTED)].flatMap(([, list = '']) => list.match(/[\w$]+(?=\s*(,|$))/g) ?? []),
    ...inherited.filter((name) => name !== 'default'),
  ];
}

export const resolve: ResolveHook = async (specifier, context, next) => {
  const resolved = await next(specifier, context);
  const { parentURL } = context;
  const isCrossing = parentURL && !isLibrary(parentURL) && isLibrary(resolved.url) && !resolved.url.includes('?');
  if (!isCrossing || !context.conditions.includes('import') || exportsOf(resolved.url).length === 0) return resolved;
  return { url: resolved.url + MARK, format: 'module', shortCircuit: true };
};

export const load: LoadHook = (url, context, next) => {
  if (!url.endsWith(MARK)) return next(url, context);
  const real = url.slice(0, -MARK.length);
  const [from, file] = [real, fileURLToPath(real)].map((text) => JSON.stringify(text));
  const standIns = [...new Set(exportsOf(real))].map(
    (name, index) => `const _${index} = watch(real.${name}, ${file}, '${name}'); export { _${index} as ${name} };`,
  );
  const head = `import * as real from ${from}; export * from ${from}; const watch = globalThis[Symbol.for('pawl.watch')];`;
  return { format: 'module', source: [head, ...standIns].join('\n'), shortCircuit: true };
};
