import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { afterAll, expect, test } from 'vitest';
import { PACKAGE_ROOT } from '../../platform/files.ts';
import { findTool } from '../../platform/tools.ts';
import { blocksOf } from '../docs/pages.ts';
import { counter, set } from '../support/counter.ts';
import { writeFiles } from '../support/files.ts';
import { mockWebhook } from '../support/pages.ts';
import { git } from '../support/pawl.ts';
import { standingPawl } from '../support/standing.ts';

const hook = await mockWebhook();
afterAll(() => hook[Symbol.dispose]());
const pawl = standingPawl({ PAWL_NOTIFY_URL: hook.origin });
const { api } = pawl;

const evolve = (id, repo) => pawl.succeed('evolve', { repo, iterations: 1 }, id);

test('an approval without apply can be applied after the wait, also after a try that failed', async () => {
  const repo = counter([set(50)]);
  const { bestCommit } = await evolve('late', repo);
  const { at } = await api.approve('late', { by: 'first' });
  // As if the wait had ended right after the approval.
  const journal = join(pawl.home, 'store', 'runs', 'late', 'journal');
  const last = `${readdirSync(journal).length - 1}.json`;
  writeFiles(journal, { [last]: readFileSync(join(journal, last), 'utf8').replace(/(?<="expiresAt":")[^"]+/, at) });
  await expect(api.approve('late', { apply: true, subject: '0000000' })).rejects.toThrow('it is for 0000000');
  git(repo, 'branch', 'pawl/late');
  await expect(api.approve('late', { apply: true })).rejects.toThrow('Rename or delete it');
  git(repo, 'branch', '--delete', 'pawl/late');
  expect(await pawl.json(['approve', 'late', '--apply'])).toMatchObject({
    outcome: 'improved',
    workflow: 'evolve',
    approval: { state: 'approved', by: 'first', apply: true, branch: 'pawl/late' },
  });
  expect(git(repo, 'rev-parse', 'pawl/late')).toBe(bestCommit);
  expect(hook.newsOf('late')).toHaveLength(1);
});

test('the commands of docs/reference/temporal.md and the script of docs/reference/api.md run as they are written', async () => {
  const cwd = counter([set(50)]);
  const env = {
    ...pawl.env,
    PATH: `${dirname(findTool('temporal'))}:${pawl.env.PATH}`,
    TEMPORAL_ADDRESS: pawl.server().address,
  };
  const options = { cwd, env, extendEnv: false, timeout: 170_000 };
  await Promise.all(
    blocksOf('sh', ['docs/reference/temporal.md']).map(({ text }) => execa('sh', ['-ec', text], options)),
  );
  const [{ text }] = blocksOf('js', ['docs/reference/api.md']);
  const input = text.replace("'pawl'", JSON.stringify(join(PACKAGE_ROOT, 'client', 'index.ts')));
  const { stdout } = await execa(process.execPath, ['--input-type=module'], { ...options, input });
  const branches = git(cwd, 'branch', '--list', 'pawl/*', '--format=%(refname:short)').split('\n');
  expect(branches).toEqual([stdout.split('\n').at(-1), 'pawl/night']);
});
