import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

/** Writes `{ path: content }` below `dir`. A file that starts with `#!` is made executable. */
export function writeFiles(dir, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), content, { mode: String(content).startsWith('#!') ? 0o755 : 0o644 });
  }
  return dir;
}

/** A new folder with these files, removed when the test run ends. */
export const folder = (files = {}) => writeFiles(realpathSync(mkdtempSync(join(tmpdir(), 'f-'))), files);
