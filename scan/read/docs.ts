import { setImmediate } from 'node:timers/promises';
import { createContext, runInContext } from 'node:vm';
import { attempt, type File, type Files, Unreadable } from './files.ts';
import { type Doc, parseMarkdown } from './markdown.ts';

export const MARKDOWN = /\.(md|markdown|mdx)$/i;
const LONGEST_PARSE_MS = 10_000;
/** A shorter file cannot take long, and is spared the thread that a timeout starts. */
const SHORT_FILE = 8000;

export async function readDocs(files: Files, signal?: AbortSignal): Promise<Doc[]> {
  const context = createContext();

  /** The parser takes quadratic time on some texts, and only a script's timeout stops code that never yields. */
  function withinLimit(file: File): Doc {
    const parse = () => parseMarkdown(file);
    if (file.text.length < SHORT_FILE) return parse();
    try {
      return runInContext('parse()', Object.assign(context, { parse }), { timeout: LONGEST_PARSE_MS });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
      throw new Unreadable(`it takes more than ${LONGEST_PARSE_MS / 1000} s to parse`);
    }
  }

  const docs: Doc[] = [];
  for (const file of files.texts.values()) {
    if (!MARKDOWN.test(file.path)) continue;
    attempt(files, file.path, () => docs.push(withinLimit(file)));
    // Lets heartbeats out, and a cancellation in.
    await setImmediate(undefined, { signal });
  }
  return docs;
}
