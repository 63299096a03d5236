import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Gives the whole test run one temp folder, and keeps pawl away from every outside host. */
export default function setup() {
  const scratch = mkdtempSync(join(tmpdir(), 'pawl-test-'));
  process.env.TMPDIR = scratch;
  process.env.PAWL_LOCKS = join(scratch, 'locks');
  process.env.PAWL_OFFLINE = '1';
  return () => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
}
