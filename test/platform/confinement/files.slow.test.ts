import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { ConfinementConfig } from '../../../config/confinement.ts';
import { filesRunBy } from '../../../platform/confinement/commands.ts';
import { confinementProblem } from '../../../platform/confinement/index.ts';
import { ownersOnly } from '../../../platform/confinement/mounts.ts';
import { folder } from '../../support/files.ts';
import { confined } from './support.ts';

afterEach(() => vi.unstubAllEnvs());

const cat = (...paths) => `cat ${paths.join(' ')}`;
const printing = (text) => `#!/bin/sh\necho ${text}\n`;

function userHome(files, ...onPath) {
  const home = folder(files);
  vi.stubEnv('HOME', home);
  vi.stubEnv('PATH', [...onPath.map((dir) => join(home, dir)), '/usr/bin', '/bin'].join(':'));
  return home;
}

describe('writing', () => {
  test('a step writes in its checkout and private folders, which are gone afterwards', async () => {
    const outside = folder();
    const { run, root, pawlHome, tempRoot } = confined();
    const script =
      'echo a >out && echo b >~/h && echo c >$TMPDIR/t && mkdir ~/locked && touch ~/locked/f && chmod 500 ~/locked';
    expect(await run(script)).toMatchObject({ exitCode: 0, stderr: '' });
    await run(`touch ${outside}/new ${pawlHome}/new ${pawlHome}/other/new; echo x >${pawlHome}/store/report.json`);

    expect(readFileSync(join(root, 'out'), 'utf8')).toBe('a\n');
    expect([...readdirSync(outside), ...readdirSync(tempRoot)]).toEqual([]);
    expect(readdirSync(pawlHome).sort()).toEqual(['checkout', 'other', 'store', 'tmp']);
    expect(readFileSync(join(pawlHome, 'store/report.json'), 'utf8')).toBe('planted');
    expect((await run('cat ~/h')).exitCode).toBe(1);
  });

  test('a read-only step reads its checkout and cannot change it', async () => {
    const { run, root } = confined();
    expect(await run('cat file.txt; touch new', { readOnly: true })).toMatchObject({ stdout: 'mine', exitCode: 1 });
    expect(existsSync(join(root, 'new'))).toBe(false);
  });

  test('the config grants paths, and names one that is missing', async () => {
    const home = userHome({ 'data/in': 'granted', 'cache/.keep': '', secret: 'planted' });
    const { output } = confined({ config: { read: '~/data', write: join(home, 'cache') } });
    expect(await output(`cd ${home}; cat data/in secret; touch data/new cache/new`)).toBe('granted');
    expect([existsSync(join(home, 'data/new')), existsSync(join(home, 'cache/new'))]).toEqual([false, true]);
    await expect(confined({ config: { read: '~/absent' } }).run('true')).rejects.toThrow(
      'confinement.read names ~/absent',
    );
  });

  test("no step may change the kernel's settings, even if the worker is root", async () => {
    expect(await confined().output('test -w /proc/sys/vm/swappiness || echo closed')).toBe('closed');
  });

  test('only setup writes the downloads, which later steps find', async () => {
    const { output, run, checkout } = confined();
    const more = { checkout: { ...checkout, downloads: folder() } };
    await run('mkdir -p $COREPACK_HOME && echo fetched >$COREPACK_HOME/tool', { ...more, kind: 'setup' });
    expect(await output('echo changed >$COREPACK_HOME/tool; cat $COREPACK_HOME/tool', more)).toBe('fetched');
  });
});

describe('reading', () => {
  test('the home, the store, other checkouts, other temp files and host sockets are out of sight', async () => {
    const home = userHome({ '.ssh/id': 'planted' });
    const temp = folder({ file: 'planted' });
    await using socket = createServer();
    await once(socket.listen(join(temp, 's')), 'listening');
    const { output, pawlHome } = confined();
    const files = cat(`${home}/.ssh/id`, `${temp}/file`, `${pawlHome}/store/report.json`, '../other/file', 'file.txt');
    expect(await output(`${files}; test -S ${temp}/s && echo socket`)).toBe('mine');
  });

  test('a hidden folder stays hidden below a granted one', async () => {
    const above = folder({ open: 'open', 'repo/.env': 'planted' });
    const { output } = confined({
      config: { read: above },
      hidden: [join(above, 'repo')],
      pawlHome: join(above, 'pawl'),
    });
    expect(await output(cat(`${above}/open`, `${above}/repo/.env`, '../store/report.json', 'file.txt'))).toBe(
      'openmine',
    );
  });

  test('a symlink in the checkout grants nothing', async () => {
    const outside = folder({ secret: printing('planted') });
    const { output, root } = confined();
    const link = join(root, 'link');
    symlinkSync(join(outside, 'secret'), link);
    expect(await output(['sh', link], { readable: [link], writable: [link] })).toBe('');
  });

  test('finds the files that only their owner may read', () => {
    const etc = folder({ open: '', 'sub/shadow': '', 'private/key': '' });
    chmodSync(join(etc, 'sub/shadow'), 0o640);
    chmodSync(join(etc, 'private'), 0o700);
    expect(ownersOnly(etc).sort()).toEqual([join(etc, 'private'), join(etc, 'sub/shadow')]);
  });
});

describe('toolchains', () => {
  test('those in a home work, without what lies beside them', async () => {
    const nvm = '.nvm/versions/node/v1';
    const secrets = [
      '.cargo/credentials.toml',
      '.local/share/keyring',
      `${nvm}/etc/npmrc`,
      'dotfiles/token',
      'lib/notes',
      '.pyenv/.netrc',
      '.cargo/ssl/key.pem',
    ];
    const home = userHome(
      {
        ...Object.fromEntries(secrets.map((path) => [path, 'planted'])),
        [`${nvm}/lib/node_modules/a/cli`]: '#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/../dependency/data"\n',
        [`${nvm}/lib/node_modules/dependency/data`]: 'a\n',
        '.cargo/bin/b': printing('b'),
        '.local/share/tool/versions/1/c': printing('c'),
        'dotfiles/d': printing('d'),
        '.pyenv/shims/e': '#!/bin/sh\nexec $PYENV_ROOT/versions/3/bin/e\n',
        '.pyenv/versions/3/bin/e': printing('e'),
        '.local/share/pnpm/f': printing('f'),
      },
      ...[`${nvm}/bin`, '.cargo/bin', '.local/bin', 'bin', '.pyenv/shims', '.local/share/pnpm', '.'],
    );
    vi.stubEnv('PYENV_ROOT', undefined);
    for (const [link, target] of [
      [`${nvm}/bin/a`, '../lib/node_modules/a/cli'],
      ['.local/share/tool/current', 'versions/1'],
      ['.local/bin/c', join(home, '.local/share/tool/current/c')],
      ['bin/d', '../dotfiles/d'],
    ]) {
      mkdirSync(join(home, link, '..'), { recursive: true });
      symlinkSync(target, join(home, link));
    }
    const script = `a; b; c; d; e; f; node -p 1+1; ${cat(...secrets.map((path) => join(home, path)))}`;
    expect((await confined().output(script)).split('\n')).toEqual([...'abcdef2']);
  });

  test('a tool in a virtual environment finds its packages and its Python', async () => {
    const [venv, python] = ['.local/share/uv/tools/a', '.local/share/uv/python/3'];
    const home = userHome(
      {
        [`${python}/bin/python3`]:
          '#!/bin/sh\ncat "$(dirname "$0")/../lib/package" "$(readlink "$0" | xargs dirname)/../lib/os"\n',
        [`${python}/lib/os`]: 'os',
        [`${venv}/pyvenv.cfg`]: '',
        [`${venv}/lib/package`]: 'package ',
        [`${venv}/bin/a`]: '#!/bin/sh\nexec "$(readlink "$0" | xargs dirname)/python"\n',
        '.local/bin/.keep': '',
      },
      '.local/bin',
    );
    symlinkSync(join(home, python, 'bin/python3'), join(home, venv, 'bin/python'));
    expect(await confined().output(join(home, venv, 'bin/python'))).toBe('package os');
    symlinkSync(join(home, venv, 'bin/a'), join(home, '.local/bin/a'));
    expect(await confined().output('a')).toBe('package os');
  });

  test("a script below ~/ is the user's, and any other path there is the step's own", async () => {
    userHome({ 'tools/a.sh': printing('ran'), secret: 'planted' });
    const script = '~/tools/a.sh; sh ~/tools/a.sh; cat ~/secret; echo "echo own" >~/b.sh; sh ~/b.sh';
    expect(await confined().output(script)).toBe('ran\nran\nown');
  });

  test('a PATH entry above, in or at a hidden folder does not open it', async () => {
    const secrets = ['code/repo/.env', 'code/repo/lib/code.js', 'code/repo/run.sh'];
    const home = userHome(
      {
        ...Object.fromEntries(secrets.map((path) => [path, printing('planted')])),
        'code/a': printing('a'),
        'code/repo/node_modules/.bin/b': printing('b'),
        'code/repo/bin/c': printing('c'),
      },
      ...['code', 'code/repo', 'code/repo/node_modules/.bin', 'code/repo/bin'],
    );
    const { output } = confined({ hidden: [join(home, 'code/repo')] });
    expect(await output(`a; b; c; ${cat(...secrets.map((path) => join(home, path)))}`)).toBe('a\nb\nc');
  });

  test("corepack finds the user's versions, and can add others", async () => {
    vi.stubEnv('COREPACK_HOME', folder({ 'v1/pnpm/9.0.0/pnpm': 'cached', 'lastKnownGood.json': '{}' }));
    const script = 'cd $COREPACK_HOME && mkdir v1/pnpm/10.0.0 && cat v1/pnpm/9.0.0/pnpm lastKnownGood.json';
    expect(await confined().output(script)).toBe('cached{}');
  });

  test('a program or script named by its absolute path is readable, and its neighbours are not', async () => {
    const dir = folder({ 'my agent.sh': printing('ran'), 'script.js': 'console.log("ran")', secret: 'planted' });
    const { output } = confined();
    expect(await output(`"${dir}/my agent.sh" && node ${dir}/script.js; cat ${dir}/secret`)).toBe('ran\nran');
  });

  test.each([
    ['A=1 /a/run --in /a/data', ['/a/run']],
    ["cd x && python3 -u '/a/b c.py' /a/data | /a/sum", ['/a/b c.py', '/a/sum']],
    ['cat /a/secret; echo "; /a/quoted"', []],
    [
      ['/a/node', '/a/main.js', '/a/data'],
      ['/a/node', '/a/main.js'],
    ],
  ])('%s runs %s', (command, files) => expect(filesRunBy(command)).toEqual(files));
});

describe('the machine', () => {
  test('can confine', async () => expect(await confinementProblem()).toBeUndefined());

  test('is refused with the remedy where bubblewrap fails, unless the user opts out', async () => {
    vi.stubEnv('PATH', folder({ bwrap: '#!/bin/sh\necho "setting up uid map: Permission denied" >&2; exit 1' }));
    const reason = await confinementProblem();
    expect(reason.code).toBe('missing-tool');
    expect(reason.message).toMatch(/uid map.*apparmor\.d.*userns.*confinement\.enabled: false/s);
    await expect(confined().run('echo ran')).rejects.toMatchObject(reason);
    expect(await confined({ config: { enabled: false } }).output('echo ran')).toBe('ran');
  });

  test.each([
    { env: 'KEY=value' },
    { read: 'relative' },
    { write: '/' },
    { endpoints: 'localhost:80' },
    { endpoints: 'redis://cache' },
    { network: true },
  ])('the config refuses %o', (config) => expect(ConfinementConfig.safeParse(config).success).toBe(false));
});

test('a file that a step is given to read stays writable in a granted folder', async () => {
  const dir = folder({ log: 'a\n' });
  const { output } = confined({ config: { write: dir } });
  expect(await output(`echo b >>${dir}/log; cat ${dir}/log`, { readable: [`${dir}/log`] })).toBe('a\nb');
});
