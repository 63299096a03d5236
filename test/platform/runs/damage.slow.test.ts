import {
  chownSync,
  cpSync,
  lchownSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  truncateSync,
} from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { connect } from '../../../client/index.ts';
import { loadConfig } from '../../../config/load.ts';
import { machineLocks, reportingWaits } from '../../../platform/locks.ts';
import { listRuns, readRecord } from '../../../platform/runs/records.ts';
import { folderStore } from '../../../platform/store/folder.ts';
import { collectGarbage } from '../../../records/gc.ts';
import { counter, messages, set } from '../../support/counter.ts';
import { folder, writeFiles } from '../../support/files.ts';
import { git, pawlAt, until } from '../../support/pawl.ts';

const locks = folder();
const pawl = pawlAt({ PAWL_LOCKS: locks });
let api;
beforeAll(async () => {
  const service = await pawl.up();
  api = await connect({ home: pawl.home });
  return () => api.close().then(() => service.stop());
});

test("a wait for the machine's lock names its holder, in the terminal and the record", async () => {
  const held = await reportingWaits({ run: 'other', onWait() {} }, () => machineLocks(locks).quiet());
  const command = pawl.run(['baseline', '--repo', counter(), '--id', 'patient']);
  let output = '';
  command.stdout.on('data', (chunk) => {
    output += chunk;
  });
  const holder = new RegExp(`machine's lock.* the run other in process ${process.pid}\\.`);
  await until(() => expect(output).toMatch(holder)).finally(() => held[Symbol.dispose]());
  expect((await command).exitCode).toBe(0);
  expect(messages(await api.record('patient'), 'blocked')).toEqual([expect.stringMatching(holder)]);
  expect(readdirSync(join(locks, 'holders'))).toEqual([]);
});

describe('a damaged file', () => {
  const repo = counter([set(50)]);
  let record;
  beforeAll(async () => {
    record = await api.result(await api.start('evolve', { repo, iterations: 1 }, { id: 'hurt' }));
    await api.approve('hurt');
  });
  const lastPage = () => `journal/${readdirSync(join(pawl.home, 'store/runs/hurt/journal')).length - 1}.json`;

  test.each(['', '{"formatVersion":1,"i', 'null', '{}'])(
    'that holds %j costs no other file, and no commit',
    async (text) => {
      for (const file of ['status.json', 'context.json', 'journal/0.json', lastPage()]) {
        const store = folderStore(folder());
        cpSync(join(pawl.home, 'store'), store.folder, { recursive: true });
        await store.put(`runs/hurt/${file}`, text);
        const named = [];
        const onDamage = ({ message }) => named.push(message);
        const approved = { id: 'hurt', approval: { state: 'approved' } };
        expect((await listRuns(store, onDamage))[0]).toMatchObject(approved);
        expect(await readRecord(store, 'hurt')).toMatchObject(approved);
        await collectGarbage({ home: folder(), store, before: Date.now(), dryRun: false, onDamage });
        expect(named, file).toEqual([expect.stringContaining(`runs/hurt/${file} is damaged`)]);
        expect(readdirSync(store.locate('repositories'), { recursive: true }).join()).toContain(record.bestCommit);
      }
    },
  );

  test('is named by the commands and the inbox, which go on; and the result can still be applied', async () => {
    writeFiles(join(pawl.home, 'store/runs'), { 'ruined/status.json': '{', 'ruined/journal/0.json': '{' });
    for (const file of ['status.json', 'journal/1.json', 'report.md'])
      truncateSync(join(pawl.home, 'store/runs/hurt', file), 9);
    rmSync(join(pawl.home, 'store/runs/hurt/journal/2.json'));
    for (const args of [['status'], ['inbox'], ['gc', '--dry-run']])
      expect(await pawl.run(args)).toMatchObject({
        exitCode: 0,
        stderr: expect.stringMatching(/ruined\/\S+ is damaged/),
      });
    expect(await pawl.run(['status', 'ruined'])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringMatching(/^pawl: \S+0\.json is damaged[^\n]*$/),
    });
    expect((await pawl.run(['report', 'hurt'])).stdout).toMatch(
      /1\.json is damaged.*2\.json is damaged: it is missing/s,
    );
    const inbox = await fetch(readFileSync(join(pawl.home, 'inbox/address'), 'utf8'));
    expect([inbox.status, await inbox.text()]).toEqual([200, expect.stringContaining('ruined/status.json is damaged')]);

    await api.approve('hurt', { apply: true });
    expect(git(repo, 'rev-parse', 'pawl/hurt')).toBe(record.bestCommit);
  });
});

describe('the embedded server', () => {
  const statusOf = (origin, headers) =>
    new Promise((resolve) =>
      request(`${origin}/api/v1/namespaces`, { headers }, (answer) => resolve(answer.resume().statusCode))
        .on('error', () => resolve('no HTTP'))
        .end(),
    );

  /** The ports on 127.0.0.1 that a process listens on. */
  function portsOf(pid) {
    const files = readdirSync(`/proc/${pid}/fd`).map((fd) => Promise.try(readlinkSync, `/proc/${pid}/fd/${fd}`));
    return Promise.allSettled(files).then((links) =>
      readFileSync('/proc/net/tcp', 'utf8')
        .split('\n')
        .map((line) => line.trim().split(/\s+/))
        .filter(([, local, , state]) => state === '0A' && local.startsWith('0100007F:'))
        .filter((fields) => links.some(({ value }) => value === `socket:[${fields[9]}]`))
        .map(([, local]) => Number.parseInt(local.split(':')[1], 16)),
    );
  }

  test('shows its UI to its own pages alone', async () => {
    const { ui } = pawl.server();
    const asked = [{}, { origin: ui }, { host: 'localhost:9000' }];
    const foreign = [
      { host: 'site.invalid' },
      { host: 'localhost.invalid' },
      { origin: 'http://127.0.0.1:1' },
      { origin: 'null' },
    ];
    expect(await Promise.all([...asked, ...foreign].map((headers) => statusOf(ui, headers)))).toEqual([
      200, 200, 200, 403, 403, 403, 403,
    ]);
  });

  test.runIf(process.platform === 'linux')('has no other door for a page, and asks for no newer version', async () => {
    const { serverPid } = pawl.server();
    const ports = await portsOf(serverPid);
    const answers = await Promise.all(
      ports.flatMap((port) =>
        [{}, { host: 'site.invalid' }].map((headers) => statusOf(`http://127.0.0.1:${port}`, headers)),
      ),
    );
    expect(answers).toContain(403);
    expect(answers).not.toContain(200);
    expect(readFileSync(`/proc/${serverPid}/environ`, 'utf8')).toContain('TEMPORAL_VERSION_CHECK_DISABLED=1');
  });
});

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
