import { chownSync, lchownSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadConfig } from '../../config/load.ts';
import { counter } from '../support/counter.ts';
import { folder } from '../support/files.ts';
import { standingPawl } from '../support/standing.ts';

const { api } = standingPawl();

// Only root can give a file away.
describe.runIf(process.geteuid() === 0)("another user's", () => {
  const STRANGER = 54_321;

  test('config or repository starts no run', async () => {
    const config = join(folder({ 'theirs.yaml': 'confinement: { enabled: false }' }), 'theirs.yaml');
    const [mine, theirs] = [counter(), counter()];
    for (const path of [config, theirs]) chownSync(path, STRANGER, STRANGER);
    const failureOf = async (input) => (await api.result(await api.start('baseline', input))).failure.message;
    expect(await failureOf({ repo: mine, config })).toContain('is owned by someone else');
    expect(await failureOf({ repo: theirs })).toContain('dubious ownership');
  });

  test("link is refused, and the config of a repository's owner is as good as the repository", async () => {
    const repo = counter();
    const link = join(folder(), 'link.yaml');
    symlinkSync(join(repo, 'pawl.yaml'), link);
    lchownSync(link, STRANGER, STRANGER);
    await expect(loadConfig(repo, link)).rejects.toThrow('is owned by someone else');
    for (const path of [repo, join(repo, 'pawl.yaml')]) chownSync(path, STRANGER, STRANGER);
    expect((await loadConfig(repo, undefined)).config.parallel).toBe(1);
  });
});
