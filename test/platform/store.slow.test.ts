import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { Outage, PawlError } from '../../domain/reasons.ts';
import { readAll } from '../../platform/runs/records.ts';
import { bucketStore } from '../../platform/store/bucket.ts';
import { openStore } from '../../platform/store/index.ts';
import { storeSettings } from '../../platform/store/settings.ts';
import { folder } from '../support/files.ts';
import { pawlAt } from '../support/pawl.ts';
import { startSeaweed } from '../support/seaweed.ts';

let seaweed;
beforeAll(async () => {
  seaweed = await startSeaweed();
});
afterAll(() => seaweed?.[Symbol.asyncDispose]());

const inBucket = (env = {}) =>
  openStore('/', { ...seaweed.env, PAWL_STORE: `s3://pawl/${crypto.randomUUID()}`, ...env });
const sha = (bytes) => createHash('sha256').update(bytes).digest('hex');

describe.each([
  ['a folder', () => openStore('/', { PAWL_STORE: folder() })],
  ['SeaweedFS', () => inBucket()],
])('the store in %s', (_, open) => {
  test('gives back what was put last, and nothing for another key', async () => {
    const store = await open();
    await store.put('a/text', 'old');
    await store.put('a/text', 'née\r\n');
    await store.put('a/bytes', Uint8Array.of(0, 255));
    await store.put('a/empty', '');
    await store.put('a/empty-file', { file: join(folder({ empty: '' }), 'empty') });
    expect(String(await store.get('a/text'))).toBe('née\r\n');
    expect(await store.get('a/bytes')).toEqual(Buffer.of(0, 255));
    for (const key of ['a/empty', 'a/empty-file']) expect(await store.get(key)).toEqual(Buffer.alloc(0));
    for (const key of ['a/none', 'b/none', 'a/text/below'])
      expect([await store.get(key), await store.open(key)]).toEqual([undefined, undefined]);
  });

  test('streams a file of several parts, and lets a reader stop early', async () => {
    const store = await open();
    const large = randomBytes(20e6);
    await store.put('large', { file: join(folder({ large }), 'large') });
    (await store.open('large')).destroy();
    const chunks = await (await store.open('large')).toArray();
    expect(chunks.length).toBeGreaterThan(10);
    expect(sha(Buffer.concat(chunks))).toBe(sha(large));
    await expect(store.put('gone', { file: join(folder(), 'gone') })).rejects.toMatchObject({ code: 'ENOENT' });
    expect(await store.list('')).toEqual(['large']);
  });

  test('lists more than a page of names, sorted', async () => {
    const store = await open();
    // A bucket sorts "run-1/" after "run-1-x/".
    const names = ['run-1-x', 'Z', ...Array.from({ length: 1010 }, (_, number) => `run-${number}`)];
    await readAll(names, (name) => store.put(name.endsWith('0') ? `runs/${name}` : `runs/${name}/a/b`, name));
    await store.put('runs-other/x', '');
    await store.put('runs/.hidden', '');
    expect(await store.list('runs')).toEqual(names.sort());
    expect(await store.list('none')).toEqual([]);
  });

  test('keeps keys with odd characters apart', async () => {
    const store = await open();
    const names = [
      'a b',
      'a+b',
      'a%20b',
      'a%',
      ' a ',
      'a\\b',
      '..\\up',
      'a?b=c#d',
      '<&"\'>',
      'a\r\n\u0001',
      'é😀',
      '*!(:)',
      '007',
    ];
    for (const name of names) await store.put(`odd/x${name}/${name}`, name);
    expect(await store.list('odd')).toEqual(names.map((name) => `x${name}`).sort());
    for (const name of names) {
      expect(String(await store.get(`odd/x${name}/${name}`))).toBe(name);
      await store.remove(`odd/x${name}`);
    }
    expect(await store.list('odd')).toEqual([]);
    await expect(store.get('odd/../odd')).rejects.toThrow(PawlError);
  });

  test('removes a key and all below it, and none that only begins alike', async () => {
    const store = await open();
    for (const key of ['r/a/1', 'r/a/deep/er/2', 'r/ab/1', 'r/file', 'r/file.excerpt']) await store.put(key, key);
    for (const key of ['r/a', 'r/file', 'r/none']) await store.remove(key);
    expect(await store.list('r')).toEqual(['ab', 'file.excerpt']);
    expect(await store.get('r/a/deep/er/2')).toBeUndefined();
  });
});

test.each([
  [{ PAWL_STORE: 'gs://pawl' }, /"gs:" is neither/],
  [{ PAWL_STORE: 'relative/store' }, /absolute path/],
  [{ PAWL_STORE: 's3://Not_A_Bucket' }, /s3:\/\/BUCKET/],
  [{ PAWL_STORE: 's3://pawl/../other' }, /s3:\/\/BUCKET/],
  [{ AWS_ENDPOINT_URL_S3: '' }, /needs its server's URL/],
  [{ AWS_SECRET_ACCESS_KEY: '' }, /needs AWS_SECRET_ACCESS_KEY/],
  [{ AWS_ACCESS_KEY_ID: 'stranger' }, /does not know the key in AWS_ACCESS_KEY_ID/],
  [{ AWS_SECRET_ACCESS_KEY: 'wrong' }, /AWS_SECRET_ACCESS_KEY does not belong/],
  [{ PAWL_STORE: 's3://typo', PAWL_CREATE_BUCKET: '' }, /s3:\/\/typo .* no such bucket/],
])('%j is refused at once, with its cause', async (env, message) => {
  await expect(inBucket(env)).rejects.toMatchObject({ code: 'bad-config', message: expect.stringMatching(message) });
});

test('workers that start together create one bucket', async () => {
  const [first, second] = await Promise.all([1, 2, 3].map(() => inBucket({ PAWL_STORE: 's3://fresh' })));
  await first.put('key', 'value');
  expect(String(await second.get('key'))).toBe('value');
});

test('commands name a wrong store, and doctor tries the right one', async () => {
  const wrong = await pawlAt({ ...seaweed.env, AWS_SECRET_ACCESS_KEY: 'wrong' }).run(['status']);
  expect(wrong).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(/^pawl: The store .* does not belong.*$/) });
  const { stdout } = await pawlAt(seaweed.env).run(['doctor', '--repo', folder()]);
  expect(stdout).toMatch(/ok +store: s3:\/\/pawl/);
});

describe('a server in trouble', () => {
  const LISTING = '<ListBucketResult><IsTruncated>false</IsTruncated></ListBucketResult>';
  const refuse = (status, code) => (response) => response.writeHead(status).end(`<Error><Code>${code}</Code></Error>`);
  const begin = (response) => response.writeHead(200, { 'content-length': 1000 }).write('<');

  /** A store whose server greets it well, and from then on answers like this. */
  async function troubled(answer, greeting = LISTING, silenceMs = 60_000) {
    const server = createServer((request, response) =>
      request.resume().url.includes('max-keys') ? response.end(greeting) : answer(response),
    );
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => server.close().closeAllConnections());
    const AWS_ENDPOINT_URL_S3 = `http://127.0.0.1:${server.address().port}`;
    return bucketStore(storeSettings('/', { ...seaweed.env, AWS_ENDPOINT_URL_S3 }), silenceMs);
  }

  const failures = (store) =>
    Promise.all(
      [
        store.get('key'),
        store.put('key', 'x'),
        store.put('key', { file: import.meta.filename }),
        store.list('key'),
      ].map((call) => call.catch((error) => error)),
    );

  test.each([
    ['fails', refuse(500, 'InternalError')],
    ['is full', refuse(403, 'QuotaExceeded')],
    ['is behind a gateway that lost it', (response) => response.writeHead(502).end('<html><h1>Bad Gateway<hr></html>')],
    ['hangs up', (response) => response.destroy()],
    ['hangs up halfway', (response) => begin(response) && response.socket.end()],
    ['says nothing', () => {}, 3000],
    ['falls silent halfway', begin, 3000],
  ])('that %s is an outage', async (_, answer, silenceMs) => {
    for (const error of await failures(await troubled(answer, LISTING, silenceMs)))
      expect(error).toBeInstanceOf(Outage);
  });

  test('that stops taking the keys is no outage, and no finding about a run', async () => {
    for (const error of await failures(await troubled(refuse(400, 'ExpiredToken')))) {
      expect(error.message).toMatch(/Renew AWS_SESSION_TOKEN/);
      expect(error instanceof Outage || error instanceof PawlError).toBe(false);
    }
  });

  test.each(['<html><body>Welcome</body></html>', 'Welcome'])('that answers %s is no store', async (page) => {
    await expect(troubled(() => {}, page)).rejects.toThrow(/an S3 server\?/);
  });
});

test('a SeaweedFS that is gone is an outage', async () => {
  const store = await inBucket();
  await seaweed.kill();
  await expect(store.get('key')).rejects.toThrow(Outage);
  await expect(inBucket()).rejects.toThrow(/out of reach.*ECONNREFUSED/);
});
