import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { describe, expect, test } from 'vitest';
import { counter, digest, markedSleep, messages, processesWith, set, verdicts } from '../../support/counter.ts';
import { folder, writeFiles } from '../../support/files.ts';
import { commit, git, repository } from '../../support/pawl.ts';
import { standingPawl } from '../../support/standing.ts';

const pawl = standingPawl({ AGENT_KEY: 'dummy-0123456789abcdef' });
/** The command runs git too, so the tests of what it must find in a repository use it. */
const command = (repo, iterations, exitCode = 0) =>
  pawl.json(['evolve', '--repo', repo, '--iterations', String(iterations)], exitCode);
const evolve = (repo, iterations) => pawl.succeed('evolve', { repo, iterations });
const apply = async ({ id }) => (await pawl.json(['approve', id, '--apply'])).approval.branch;
const blob = (repo, name) => execFileSync('git', ['cat-file', 'blob', name], { cwd: repo });

writeFiles(pawl.env.HOME, {
  '.gitconfig': `[commit]\ngpgSign = true\n[gpg]\nprogram = false\n[core]\nautocrlf = true\nhooksPath = ~/hooks\n[diff]\nnoprefix = true\n`,
  ...Object.fromEntries(
    ['pre-commit', 'post-checkout', 'reference-transaction'].map((hook) => [
      `hooks/${hook}`,
      '#!/bin/sh\ntouch "$HOME/hook-ran"; sleep 600\n',
    ]),
  ),
});

describe('with sleeping hooks, commit signing and autocrlf in the git config of the user', () => {
  test('a change out of scope is discarded before any build', async () => {
    const steps = [
      'echo x >> tests/größe.js',
      'echo x >> "docs/read me.md"',
      'mv src/extra elsewhere',
      'ln -s ../../outside src/link',
      'echo "# x" >> pawl.yaml',
      'echo "echo METRIC ms=1" > bench.sh',
      'seq 4 | while read n; do echo > src/$n; done',
      'head -c 200000 /dev/urandom > src/big',
    ];
    const scope = { allow: ['src/**', 'tests/**', '*.yaml', '*.sh'], maxFiles: 3, maxMegabytes: 0.1 };
    const files = { 'tests/größe.js': '', 'docs/read me.md': '', 'src/extra': 'extra' };
    const record = await evolve(
      counter(
        steps.map((step) => `${set(50)}; ${step}`),
        { scope, build: 'grep 100 src/value' },
        files,
      ),
      8,
    );
    expect(verdicts(record)).toEqual(steps.map(() => 'discarded scope'));
    const causes = [
      'größe.js" is protected',
      'read me.md" is not in',
      '"elsewhere"',
      'link that leaves',
      "pawl's config",
      'bench.sh" is protected',
      'maxFiles',
      'maxMegabytes',
    ];
    expect(record.candidates.map(({ reason }) => reason.message)).toEqual(
      causes.map((cause) => expect.stringContaining(cause)),
    );
    expect(record.bestCommit).toBeNull();
  });

  test("an agent's commits and new files are one candidate, without node_modules, applied byte for byte", async () => {
    const picture = sharp({
      create: { width: 64, height: 64, channels: 3, background: 'red', noise: { type: 'gaussian' } },
    });
    const [large, small] = await Promise.all([100, 40].map((quality) => picture.clone().jpeg({ quality }).toBuffer()));
    const step = `${set(50)}; git commit -qam one; cp small.jpg src/photo.jpg; printf 'a\\r\\nB\\r\\n' > src/page.html; git commit -qam two
      echo new > "src/new file"; ln -s /usr node_modules; mkdir -p src/node_modules/x; echo > src/node_modules/x/y`;
    const repo = counter([step], {}, { 'src/photo.jpg': large, 'small.jpg': small, 'src/page.html': 'a\r\nb\r\n' });
    writeFiles(repo, { 'src/value': '1\n', 'notes.txt': 'uncommitted' });
    const before = digest(repo);

    const record = await command(repo, 1);
    expect(verdicts(record)).toEqual(['kept improved']);
    expect(record.baseline.metrics[0].median).toBe(100);
    expect(messages(record, 'notice')).toEqual([
      expect.stringMatching(/uncommitted changes.*measures HEAD/),
      expect.stringContaining('no `checks`'),
    ]);
    expect(digest(repo)).toBe(before);

    const branch = await apply(record);
    expect(branch).toBe(`pawl/${record.id}`);
    expect(git(repo, 'rev-list', `main..${branch}`)).toBe(record.bestCommit);
    expect(git(repo, 'diff', '--name-only', 'main', branch).split('\n')).toEqual([
      'src/new file',
      'src/page.html',
      'src/photo.jpg',
      'src/value',
    ]);
    expect(blob(repo, `${branch}:src/photo.jpg`)).toEqual(small);
    expect(String(blob(repo, `${branch}:src/page.html`))).toBe('a\r\nB\r\n');
    expect(git(repo, 'status', '--short', '--branch')).toBe('## main\n M src/value\n?? notes.txt');
    expect(existsSync(join(pawl.env.HOME, 'hook-ran'))).toBe(false);
    git(repo, 'fsck', '--strict');

    git(repo, 'checkout', '--force');
    git(repo, 'apply', '--index', join(pawl.home, 'store', record.candidates[0].change.patch));
    expect(git(repo, 'write-tree')).toBe(git(repo, 'rev-parse', `${branch}^{tree}`));
  });

  test("a monorepo's subfolder works, in a shallow clone with a detached HEAD", async () => {
    const site = counter([`${set(90)}; echo x > ../../shared`, set(50)]);
    const files = ['src/value', 'bench.sh', 'agent.sh', 'pawl.yaml'].map((path) => [
      `apps/my site/${path}`,
      readFileSync(join(site, path), 'utf8'),
    ]);
    const origin = repository({ shared: '' });
    commit(origin, Object.fromEntries(files));
    const clone = folder();
    git(clone, 'clone', '--depth=1', `file://${origin}`, '.');
    git(clone, 'checkout', '--detach');
    const record = await command(join(clone, 'apps/my site'), 2);
    expect(verdicts(record)).toEqual(['discarded scope', 'kept improved']);
    expect(git(clone, 'show', `${await apply(record)}:apps/my site/src/value`)).toBe('50');
  });

  test('a submodule or LFS file is named, and works once it is copied in', async () => {
    const repo = counter([set(50)], { build: 'grep real vendor/lib/file && grep real movie.bin' });
    git(repo, 'submodule', 'add', repository({ file: 'real' }), 'vendor/lib');
    commit(repo, {
      '.gitattributes': '*.bin filter=lfs\n',
      'movie.bin': 'version https://git-lfs.github.com/spec/v1\n',
    });
    writeFiles(repo, { 'movie.bin': 'real' });
    const config = readFileSync(join(repo, 'pawl.yaml'), 'utf8');
    expect((await command(repo, 1, 1)).failure.message).toMatch(/vendor\/lib is a submodule.*`copy`/);
    writeFiles(repo, { 'pawl.yaml': `${config}copy: [vendor/lib]` });
    expect((await command(repo, 1, 1)).failure.message).toMatch(/movie.bin is kept in Git LFS/);
    writeFiles(repo, { 'pawl.yaml': `${config}copy: [vendor/lib, movie.bin]` });
    expect((await evolve(repo, 1)).candidates).toMatchObject([{ verdict: 'kept', change: { files: 1 } }]);
  });

  test('a copied secret reaches the build, and no candidate, prompt or report', async () => {
    const secret = 'swordfish-4f9a2c';
    const steps = [`${set(60)}; cat .env; cp .env src/leak; echo > src/bad`, `${set(50)}; echo A=1 > .env`];
    const config = { copy: ['.env'], build: 'grep -q swordfish .env', checks: ['cat .env; test ! -e src/bad'] };
    const repo = counter(steps, config, { '.gitignore': '.env\n' });
    writeFiles(repo, { '.env': `TOKEN=${secret}\n` });
    const record = await evolve(repo, 2);
    expect(verdicts(record)).toEqual(['discarded check-failed', 'kept improved']);
    expect(record.candidates.map(({ change }) => change.files)).toEqual([2, 1]);
    const stored = readdirSync(join(pawl.home, 'store/runs', record.id), {
      recursive: true,
      withFileTypes: true,
    }).filter((entry) => entry.isFile());
    expect(stored.length).toBeGreaterThan(5);
    for (const { parentPath, name } of stored)
      expect(readFileSync(join(parentPath, name), 'utf8')).not.toContain(secret);
  });

  test('a draft that holds the key of its agent is discarded, and not stored', async () => {
    const agents = { scripted: { kind: 'command', run: './agent.sh', env: ['AGENT_KEY'] } };
    const record = await evolve(counter([`${set(50)}; echo "key=$AGENT_KEY" > src/settings`], { agents }), 1);
    expect(record.candidates[0].reason).toEqual({ code: 'scope', message: 'It writes a secret into a file.' });
    expect(record.candidates[0].change.patch).toBeUndefined();
  });

  test('eight checkouts are made at once, and winners are rebased onto each other', async () => {
    const steps = [1, 2, 3, 4, 5, 6, 7, 8].map((n) => `echo ${n} > src/gain-${n}`);
    const files = { 'bench.sh': 'echo "METRIC ms=$((100 - 10 * $(ls src | wc -l)))"\n' };
    const repo = counter(steps, { parallel: 8 }, files);
    const record = await evolve(repo, 8);
    expect(verdicts(record)).toEqual(steps.map(() => 'kept improved'));
    expect(messages(record, 'rebased')).toHaveLength(7);
    expect(messages(record, 'retry')).toEqual([]);
    expect(record.total.metrics[0]).toMatchObject({ before: 90, after: 10 });
    expect(git(repo, 'rev-list', '--count', `main..${await apply(record)}`)).toBe('8');
  });

  test('an agent that hangs, fails, does nothing or repeats itself does not stop the loop, and leaves nothing running', async () => {
    const sleep = markedSleep();
    const steps = [sleep, 'echo broken >&2; exit 3', 'true', `setsid ${sleep} & ${set(120)}`, set(120), set(50)];
    const agents = { scripted: { kind: 'command', run: './agent.sh', timeout: '15s' } };
    const record = await evolve(counter(steps, { agents }), 6);
    expect(verdicts(record)).toEqual([
      'dropped timeout',
      'dropped agent-error',
      'dropped empty',
      'discarded regression',
      'discarded repeated',
      'kept improved',
    ]);
    expect(record.counts).toEqual({ kept: 1, discarded: 2, escalated: 0, dropped: 3 });
    expect(messages(record, 'dropped')).toHaveLength(3);
    expect(record.candidates[4].comparison).toBeUndefined();
    expect(processesWith(sleep)).toEqual([]);
  });

  test('a spent quota ends the run after one call, although the agent exits with 0', async () => {
    const record = await command(counter(['echo "Error: You exceeded your current quota"']), 100, 1);
    expect(verdicts(record)).toEqual(['dropped agent-unavailable']);
    expect(record).toMatchObject({
      outcome: 'failed',
      stop: { code: 'no-builder' },
      spend: { scripted: { calls: 1 } },
    });
  });

  test('try takes a ref that forked earlier, and a patch as Windows saves it', async () => {
    const repo = counter();
    git(repo, 'checkout', '-b', 'faster');
    commit(repo, { 'src/value': '50\n' }, 'Halve it');
    const patch = join(folder(), 'change.patch');
    writeFileSync(patch, `\uFEFF${git(repo, 'diff', 'main').replaceAll('\n', '\r\n')}\r\n`);
    git(repo, 'checkout', 'main');
    commit(repo, { later: 'work' });
    const kept = [{ verdict: 'kept', change: { files: 1 } }];
    expect((await pawl.json(['try', '--repo', repo, '--ref', 'faster'])).candidates).toMatchObject(kept);
    expect((await pawl.json(['try', '--repo', repo, '--patch', patch])).candidates).toMatchObject(kept);
    commit(repo, { 'src/value': '70\n' });
    expect(verdicts(await pawl.json(['try', '--repo', repo, '--patch', patch]))).toEqual(['discarded conflict']);
    expect((await pawl.json(['try', '--repo', repo, '--ref', 'nowhere'], 2)).failure.message).toContain('"nowhere"');
  });
});
