import { type AnyNode, type Node, parse } from 'acorn';
import { ancestor, full, simple } from 'acorn-walk';
import { transform as transformScript } from 'esbuild';
import { transform as transformStyle } from 'lightningcss';
import { distinct } from '../../../domain/lists.ts';
import { unlessThrown } from '../../../platform/errors.ts';
import { compareLogic, compareVocabulary, executed, shortfall } from './rules/deletions.ts';
import { tally } from './rules/multisets.ts';
import type { Difference, IdleStatement, LoadedScript, StyleRule, Vocabulary } from './rules/observation.ts';
import { report } from './rules/wording.ts';

/** A minifier writes these in other ways, or not at all. */
const INCIDENTAL = new Set(['use', 'strict', 'undefined', 'u', '@undefined', '@Infinity', '@NaN', '@arguments']);

function parseAny(source: string): Node {
  const options = { ecmaVersion: 'latest', allowReturnOutsideFunction: true } as const;
  return unlessThrown(() => parse(source, options)) ?? parse(source, { ...options, sourceType: 'module' });
}

/** Gives the names that each node of this tree has by itself, in the form of a `Vocabulary`. */
function namer(tree: Node): (node: AnyNode) => string[] {
  const declared = new Set<string>();
  simple(tree, { VariablePattern: ({ name }: { name: string }) => declared.add(name) } as never);
  const words = (text: string) => text.match(/[\p{L}\d_$]+/gu) ?? [];
  function keyName(key: AnyNode, computed: boolean): string[] {
    if (computed) return [];
    if (key.type !== 'Identifier') return namesOf(key);
    // Minifiers replace a constant such as `Keys.ENTER` with its value.
    return /^[A-Z\d_]+$/.test(key.name) ? [] : [key.name];
  }
  function namesOf(node: AnyNode): string[] {
    switch (node.type) {
      case 'Identifier':
        return [(declared.has(node.name) ? '~' : '@') + node.name];
      case 'Literal':
        if (node.regex) return [`/${node.regex.pattern}`];
        return typeof node.value === 'string' ? words(node.value) : [];
      case 'TemplateElement':
        return words(node.value.cooked ?? '');
      case 'MemberExpression':
        return keyName(node.property, node.computed);
      case 'Property':
      case 'MethodDefinition':
      case 'PropertyDefinition':
        return keyName(node.key, node.computed);
      default:
        return [];
    }
  }
  return (node) => namesOf(node).filter((name) => !INCIDENTAL.has(name));
}

/** Read after minifying, so that what a minifier folds or finds unreachable is on neither side. */
async function namesIn(source: string): Promise<string[]> {
  const minify = async (code: string) =>
    (await transformScript(code, { minify: true, legalComments: 'none', logLevel: 'silent' })).code;
  const tree = parseAny(
    await minify(source)
      .then(minify)
      // Only a failure with `errors` is about the script. Any other is esbuild's own, and would look like a deletion.
      .catch((error) => (error.errors ? source : Promise.reject(error))),
  );
  const namesOf = namer(tree);
  const names: string[][] = [];
  full(tree, (node) => names.push(namesOf(node)));
  return names.flat();
}

function idleStatements(script: string, source: string, ran: (offset: number) => boolean): IdleStatement[] {
  const tree = parseAny(source);
  const namesOf = namer(tree);
  const statements = new Map<Node, IdleStatement>();
  const visit = (node: AnyNode, _: unknown, path: AnyNode[]) => {
    // Minified code joins its statements with commas.
    const owner = path.findLast(
      (outer, index) => /Statement|Declarat/.test(outer.type) || path[index - 1]?.type === 'SequenceExpression',
    );
    // A condition that never held was not exercised either.
    const idle = !ran(node.start) || (owner?.type === 'IfStatement' && !ran(owner.consequent.start));
    if (!owner || !idle) return;
    const text = source.slice(owner.start, Math.min(owner.end, owner.start + 200)).replace(/\s+/g, ' ');
    const statement = statements.get(owner) ?? { script, text, names: [] };
    statement.names.push(...namesOf(node).filter((name) => !name.startsWith('~')));
    statements.set(owner, statement);
  };
  const named = [
    'Identifier',
    'Literal',
    'TemplateElement',
    'MemberExpression',
    'Property',
    'MethodDefinition',
    'PropertyDefinition',
  ];
  ancestor(tree, Object.fromEntries(named.map((type) => [type, visit])));
  return [...statements.values()];
}

/** Compares the scripts of a page in two versions. It remembers what it has read, because pages share scripts. */
export function createScriptComparer(read: (hash: string) => Promise<string>) {
  const names = new Map<string, string[]>();
  async function vocabulary(scripts: LoadedScript[]): Promise<Vocabulary> {
    for (const { hash } of scripts) if (!names.has(hash)) names.set(hash, await namesIn(await read(hash)));
    return tally(scripts.flatMap(({ hash }) => names.get(hash) ?? []));
  }
  const only = (scripts: LoadedScript[], others: LoadedScript[]) =>
    distinct(scripts, ({ hash }) => hash).filter(({ hash }) => !others.some((other) => other.hash === hash));

  /** `everywhere` has the original's scripts on all pages: code that one page exercised is exercised. */
  return async (before: LoadedScript[], after: LoadedScript[], everywhere: LoadedScript[]): Promise<Difference[]> => {
    const replaced = only(before, after);
    try {
      const [was, is] = [await vocabulary(replaced), await vocabulary(only(after, before))];
      const short = shortfall(was, is);
      const idle: IdleStatement[][] = [];
      for (const { hash, name } of short.size > 0 ? replaced : []) {
        const source = await read(hash);
        const loads = everywhere.filter((script) => script.hash === hash);
        idle.push(idleStatements(name, source, executed(loads, source.length)));
      }
      return [...compareLogic(idle.flat(), short), ...compareVocabulary(was, is)];
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
      return report('unverified', 'deleted-script', 'A changed script cannot be read', [error.message]);
    }
  };
}

const minifyStyle = (css: string) =>
  unlessThrown(() => transformStyle({ filename: 'rule.css', code: Buffer.from(css), minify: true }).code.toString());

/** One spelling for a selector and its conditions, such as `@media (width>=40em){a:before`. */
export function spellRule({ within, selector }: StyleRule): string {
  const conditions = within.filter((condition) => !/^@media (all|screen)$/.test(condition));
  const css = `${[...conditions, selector.startsWith('@') ? 'x' : selector].join('{')}{--x:0${'}'.repeat(conditions.length + 1)}`;
  const spelled = (minifyStyle(css) ?? css).replace(/(?<=^|[{ >+~])\*(?=[:.[#])/g, '');
  return selector.startsWith('@') ? spelled + selector : spelled;
}
