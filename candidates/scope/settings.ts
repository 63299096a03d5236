import { type AnyNode, parse } from 'acorn';
import { full, fullAncestor } from 'acorn-walk';
import { z } from 'zod';
import { parseJson } from '../../platform/json.ts';

/** No config is nearly this long, and a longer text could nest deeply enough to end the parser. */
const LONGEST_PARSED = 200_000;

const HEADER = /^(?=[ \t]*\[+[\w:."' -]+\]+[ \t]*(?:#.*)?\r?$)/m;
const TEST_HEADER = /^\s*\[+\s*(?:(?:tool[.:])?"?(?:pytest|coverage|tox)|test)\b/;
/** TOML can also reach a table by a dotted key. */
const TEST_KEY = /^[ \t]*(?:tool\.)?pytest\.\w/m;

const sectionsOf = (text: string) =>
  text
    .split(HEADER)
    .filter((section) => TEST_HEADER.test(section) || TEST_KEY.test(section))
    .map((section) => section.trim());

const Manifest = z.looseObject({ scripts: z.record(z.string(), z.unknown()).default({}) });

function manifestKeysOf(text: string): string[] {
  const { scripts, ...rest } = Manifest.safeParse(parseJson(text)).data ?? { scripts: {} };
  return [
    ...Object.entries(rest).filter(([key]) => /^(jest|vitest|mocha|ava|tap|nyc|c8)$/.test(key)),
    ...Object.entries(scripts).filter(([key]) => /^(pre|post)?test\b/.test(key)),
  ].map((entry) => JSON.stringify(entry));
}

const isNamedTest = (key: AnyNode) =>
  (key.type === 'Identifier' && key.name === 'test') || (key.type === 'Literal' && key.value === 'test');

/** Bundlers have a `test` too, deep in their options, which picks modules by a pattern or a function. */
function isVitestKey(node: AnyNode, ancestors: AnyNode[]): boolean {
  if (node.type === 'MemberExpression') {
    const parent = ancestors.at(-2);
    return isNamedTest(node.property) && !(parent?.type === 'CallExpression' && parent.callee === node);
  }
  if (node.type !== 'Property' || !isNamedTest(node.key)) return false;
  return node.value.type === 'ObjectExpression' || !ancestors.slice(0, -1).some(({ type }) => type === 'Property');
}

/** The `test` key of a Vite config, statements that alter it, and the variables and functions that those use. */
async function viteKeysOf(text: string): Promise<string[]> {
  if (!/\btest\b/.test(text)) return [];
  if (text.length > LONGEST_PARSED) return [text];
  const { transform } = await import('esbuild');
  let code: string;
  let program: AnyNode;
  try {
    // This also drops comments and layout, so that formatting the file changes nothing.
    ({ code } = await transform(text, { loader: 'ts', target: 'es2022', minifyWhitespace: true, logLevel: 'silent' }));
    program = parse(code, { ecmaVersion: 'latest', sourceType: 'module' });
  } catch {
    return [text];
  }
  const settings = new Set<AnyNode>();
  const declared = new Map<string, AnyNode>();
  fullAncestor(program, (node, _, ancestors) => {
    if ((node.type === 'VariableDeclarator' || node.type === 'FunctionDeclaration') && node.id?.type === 'Identifier')
      declared.set(node.id.name, node);
    if (!isVitestKey(node, ancestors)) return;
    const statement = ancestors.findLast(({ type }) => type.endsWith('Statement')) ?? node;
    settings.add(node.type === 'Property' ? node : statement);
  });
  // A set visits what is added while it is walked.
  for (const setting of settings) {
    // A statement such as `config.test.bail = 1` uses the whole config, which may well change elsewhere.
    if (setting.type.endsWith('Statement')) continue;
    full(setting, (node) => {
      const declaration = node.type === 'Identifier' && declared.get(node.name);
      if (declaration) settings.add(declaration);
    });
  }
  return [...settings].map(({ start, end }) => code.slice(start, end));
}

/** Files that hold test settings among others, each with what picks those out. */
const SHARED: [RegExp, (text: string) => string[] | Promise<string[]>][] = [
  [/(^|\/)vite(\.\w+)?\.config\.[cm]?[jt]s$/i, viteKeysOf],
  [/(^|\/)package\.json$/i, manifestKeysOf],
  [/(^|\/)(pyproject\.toml|setup\.cfg|Cargo\.toml|bunfig\.toml)$/i, sectionsOf],
];

export const holdsTestSettings = (path: string) => SHARED.some(([name]) => name.test(path));

export async function changesTestSettings(path: string, before: string, after: string): Promise<boolean> {
  const settingsOf = SHARED.find(([name]) => name.test(path))?.[1];
  return JSON.stringify(await settingsOf?.(before)) !== JSON.stringify(await settingsOf?.(after));
}
