import { extname } from 'node:path';
import type { Loader } from 'esbuild';

const script = (loader: Loader) => async (text: string) =>
  (await import('esbuild')).transform(text, { loader, logLevel: 'silent' });

async function yaml(text: string) {
  const [{ parseAllDocuments }, { refuseRepeatedKeys }] = await Promise.all([
    import('yaml'),
    import('../../config/yaml.ts'),
  ]);
  for (const document of parseAllDocuments(text, { uniqueKeys: false })) {
    if (document.errors[0]) throw document.errors[0];
    refuseRepeatedKeys(document);
  }
}

/** Each throws if a text is not in its language. Other languages are left to the build and the checks. */
const PARSERS: [RegExp, (text: string) => unknown][] = [
  [/^\.([cm]?js|jsx)$/, script('jsx')],
  [/^\.[cm]?ts$/, script('ts')],
  [/^\.tsx$/, script('tsx')],
  [/^\.json$/, JSON.parse],
  [/^\.css$/, async (text) => (await import('lightningcss')).transform({ filename: '', code: Buffer.from(text) })],
  [/^\.ya?ml$/, yaml],
];

export const parserFor = (path: string) =>
  PARSERS.find(([extension]) => extension.test(extname(path).toLowerCase()))?.[1];

/** Files that are commonly a dialect of their language: JSON with comments, and templates. */
export const isDialect = (path: string, text: string) =>
  /[jt]sconfig[^/]*\.json$|\.vscode\//.test(path) || (/\.ya?ml$/.test(path) && text.includes('{{'));
