import { createHash } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { execa } from 'execa';
import { afterEach, expect, test, vi } from 'vitest';
import { checksumBeside, checksumInBucket, download } from '../../workers/download.ts';
import { downloadTemporalCli } from '../../workers/temporal-cli.ts';
import { mock } from '../platform/confinement/support.ts';
import { folder } from '../support/files.ts';

afterEach(() => vi.unstubAllEnvs());

test('an archive that is not the pinned Temporal CLI leaves no program', async () => {
  const cwd = folder({ temporal: '#!/bin/sh\n' });
  const { stdout: archive } = await execa('tar', ['czf', '-', 'temporal'], { cwd, encoding: 'buffer' });
  const release = await mock((_request, response) => response.end(archive));
  const dir = folder();
  vi.stubEnv('PAWL_OFFLINE', undefined);
  await expect(downloadTemporalCli(dir, release.url)).rejects.toThrow(/sha256 checksum of .* and should be \w{64}/);
  expect(readdirSync(dir)).toEqual([]);
});

test.each([
  ['beside it', (url) => checksumBeside(url, 'sha256')],
  ['in its bucket', checksumInBucket],
])('a download must have the checksum that is published %s', async (_where, published) => {
  const digest = (algorithm, encoding) => createHash(algorithm).update('program').digest(encoding);
  const { url } = await mock(({ url }, response) => {
    response.setHeader('x-goog-hash', ['crc32c=AAAAAA==', `md5=${digest('md5', 'base64')}`]);
    response.end(url.endsWith('.sha256') ? `${digest('sha256', 'hex')} *program\n` : url.slice(1));
  });
  const get = async (name) => download(`${url}/${name}`, await published(`${url}/${name}`));
  expect(Buffer.from(await get('program')).toString()).toBe('program');
  await expect(get('progr')).rejects.toThrow('should be');
});
