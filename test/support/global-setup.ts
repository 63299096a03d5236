import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Gives the whole test run one temp folder and one cache of compiled code, and keeps pawl away from every outside host. */
export default function setup() {
  // Where pawl keeps it by default, so that it outlasts the run.
  process.env.NODE_COMPILE_CACHE ??= join(tmpdir(), 'node-compile-cache');
  const scratch = mkdtempSync(join(tmpdir(), 'pawl-test-'));
  process.env.TMPDIR = scratch;
  process.env.PAWL_LOCKS = join(scratch, 'locks');
  process.env.PAWL_OFFLINE = '1';
  // It takes many seconds. If it blocked, Vitest would not hear its last worker end, and report a timeout.
  return () => rm(scratch, { recursive: true, force: true, maxRetries: 5 });
}
