import { extname } from 'node:path';
import type { Loader } from 'esbuild';
import { parseAllDocuments } from 'yaml';
import type { Run } from '../run.ts';

const script = (loader: Loader) => async (text: string) =>
  (await import('esbuild')).transform(text, { loader, logLevel: 'silent' });

/** Each throws if a text is not in its language. Other languages are left to the build and the checks. */
const PARSERS: [RegExp, (text: string) => unknown][] = [
  [/^\.([cm]?js|jsx)$/, script('jsx')],
  [/^\.[cm]?ts$/, script('ts')],
  [/^\.tsx$/, script('tsx')],
  [/^\.json$/, JSON.parse],
  [/^\.css$/, async (text) => (await import('lightningcss')).transform({ filename: '', code: Buffer.from(text) })],
  [
    /^\.ya?ml$/,
    (text) =>
      parseAllDocuments(text).map(({ errors: [error] }) => {
        if (error) throw error;
        return undefined;
      }),
  ],
];

/** Files that are commonly a dialect of their language: JSON with comments, and templates. */
const isDialect = (path: string, text: string) =>
  /[jt]sconfig[^/]*\.json$|\.vscode\//.test(path) || (/\.ya?ml$/.test(path) && text.includes('{{'));

async function problemIn(run: Run, commit: string, path: string): Promise<string | undefined> {
  const parse = PARSERS.find(([extension]) => extension.test(extname(path).toLowerCase()))?.[1];
  const bytes = parse && (await run.readFile(commit, path));
  if (!bytes) return undefined;
  const text = new TextDecoder().decode(bytes);
  try {
    if (!isDialect(path, text)) await parse(text);
    return undefined;
  } catch (error) {
    return (error as Error).message.replaceAll('<stdin>', path);
  }
}

/** The first file that a change leaves unparsable. One that did not parse before is not held against it. */
export async function syntaxProblem(run: Run, base: string, commit: string): Promise<string | undefined> {
  for (const path of await run.changedPaths(base, commit)) {
    const problem = await problemIn(run, commit, path);
    if (problem && !(await problemIn(run, base, path))) return `${path} does not parse: ${problem}`;
  }
  return undefined;
}
