import { lstat, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { projectPath } from '../../config/values.ts';
import { PawlError } from '../../domain/reasons.ts';
import { unlessMissing } from '../../platform/files.ts';

/** In bytes. Past these, a file system throws. */
const LONGEST = { name: 255, path: 800 };

const Edit = z.union([
  z
    .strictObject({ path: projectPath, find: z.string().min(1), replace: z.string() })
    .describe('Replaces a text that occurs exactly once in the file'),
  z.strictObject({ path: projectPath, content: z.string() }).describe('Writes a whole file'),
  z.strictObject({ path: projectPath, delete: z.literal(true) }),
]);
type Edit = z.infer<typeof Edit>;

/** How a model without tools drafts. */
export const Edits = z.object({ summary: z.string().describe('One line').default(''), edits: z.array(Edit).max(200) });

const refuse = (path: string, why: string) => new PawlError('bad-reply', `its edit of ${path} does not apply: ${why}`);

/** Whether a path names a plain file, or a place for one, by way of plain folders. */
export async function isPlain(dir: string, path: string): Promise<boolean> {
  if (Buffer.byteLength(path) > LONGEST.path) return false;
  const names = path.split('/');
  for (const [index, name] of names.entries()) {
    if (/^(\.git|node_modules)$|\0/i.test(name) || Buffer.byteLength(name) > LONGEST.name) return false;
    const entry = await unlessMissing(lstat(join(dir, ...names.slice(0, index + 1))));
    if (entry && !(index === names.length - 1 ? entry.isFile() : entry.isDirectory())) return false;
  }
  return true;
}

function replaced(bytes: Buffer, { path, find, replace }: Extract<Edit, { find: string }>): Buffer {
  // Models write LF, whatever the file has.
  const crlf = bytes.includes('\r\n') && !(find.includes('\n') && bytes.includes(find));
  const encode = (text: string) => Buffer.from(crlf ? text.replace(/\r?\n/g, '\r\n') : text);
  const old = encode(find);
  const at = bytes.indexOf(old);
  if (at < 0) throw refuse(path, 'the text to find is not in the file');
  if (at !== bytes.lastIndexOf(old)) throw refuse(path, 'the text to find occurs more than once');
  return Buffer.concat([bytes.subarray(0, at), encode(replace), bytes.subarray(at + old.length)]);
}

/** These writes are pawl's own and not confined, so none follows a link or touches git's files. */
export async function applyEdits(dir: string, edits: Edit[]): Promise<void> {
  for (const edit of edits) {
    if (!(await isPlain(dir, edit.path))) throw refuse(edit.path, 'it is not a plain file of the project');
    const file = join(dir, edit.path);
    if ('content' in edit) {
      await mkdir(dirname(file), { recursive: true });
      await writeFile(file, edit.content);
      continue;
    }
    const bytes = await unlessMissing(readFile(file));
    if (!bytes) throw refuse(edit.path, 'there is no such file');
    await ('delete' in edit ? rm(file) : writeFile(file, replaced(bytes, edit)));
  }
}
