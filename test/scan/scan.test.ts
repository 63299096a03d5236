import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ScanResult } from '../../domain/proposals/proposal.ts';
import { readFindings } from '../../scan/handed-in.ts';
import { folder, writeFiles } from '../support/files.ts';
import { commit, scanned } from './support.ts';

test('a service that no doc covers', async () => {
  const result = await scanned({
    'README.md': 'We run Home Assistant and the wiki, which has its Postgres.',
    'compose.yaml':
      'services: { homeassistant: { image: ha }, mystery: { image: m }, debug: { image: d, profiles: [x] } }',
    'wiki/compose.yaml': 'services: { wiki: { image: w }, postgres: { image: postgres } }',
    'shop/compose.yaml': 'services: { shop: { image: s }, postgres: { image: postgres } }',
    'chat/README.md': 'Chat for the team.',
    'chat/compose.yaml':
      'services: { chat: { image: c, depends_on: [queue] }, queue: { image: q }, miner: { image: x } }',
    'test/compose.yaml': 'services: { stub: { image: stub } }',
  });
  expect(result.subjects('documentation')).toEqual(['mystery', 'shop']);
  expect(result.proposals[1].details).toEqual(['No doc covers the service shop']);
});

test('nothing to say is no proposal', async () => {
  expect(ScanResult.parse(await scanned({ 'main.c': '' }))).toMatchObject({
    proposals: [],
    blocked: 0,
    overLimit: 0,
    unreadable: [],
  });
});

test('it reads HEAD of the project’s folder, less what is ignored', async () => {
  const compose = (name) => `services: { ${name}: { image: x } }`;
  const dir = commit({
    'ops/größe 1/compose.yaml': compose('kept'),
    'ops/old/compose.yaml': compose('ignored'),
    'compose.yaml': compose('outside'),
  });
  writeFiles(dir, { 'ops/README.md': 'kept', 'ops/compose.yaml': compose('uncommitted') });
  const { proposals } = await scanned(join(dir, 'ops'), { config: { ignore: 'old' } });
  expect(proposals).toMatchObject([{ subject: 'kept', citations: [{ path: 'größe 1/compose.yaml', line: 1 }] }]);
});

test('what cannot be read is listed, and the rest is scanned', async () => {
  const result = await scanned({
    'big.md': 'a'.repeat(1_000_001),
    'latin/README.md': Buffer.from('größe', 'latin1'),
    'latin/compose.yaml': 'services: { unknown: { image: x } }',
    'deep/compose.yaml': `services: ${'['.repeat(20_000)}`,
    'deep.md': `${'>'.repeat(200)} text`,
    'adr/1.md': '---\nstatus: [\n---',
    'ok/compose.yaml': 'services: { found: { image: x } }',
  });
  expect(result.unreadable.map(({ path }) => path).sort()).toEqual([
    'adr/1.md',
    'big.md',
    'deep.md',
    'deep/compose.yaml',
    'latin/README.md',
  ]);
  expect(result.subjects('documentation')).toEqual(['found']);
});

test('findings that are handed in pass the same rule', async () => {
  const finding = (subject, ...citations) => ({ type: 'documentation', subject, citations });
  const findings = [
    finding('true', { path: './run.sh', line: 2, quote: 'backup' }),
    finding('wrong line', { path: 'run.sh', line: 1, quote: 'backup' }),
    finding('outside', { path: '../run.sh', line: 2, quote: 'backup' }),
    finding('uncited'),
  ];
  const dir = folder({ 'good.json': JSON.stringify(findings), 'bad.json': '[{"type":"other","subject":"x"}]' });
  const offered = { 'handed-in': await readFindings([join(dir, 'good.json')]) };
  const result = await scanned({ 'run.sh': 'set -e\r\nbackup --all' }, { offered });
  expect(result).toMatchObject({ proposals: [{ subject: 'true', sources: ['handed-in'] }], blocked: 3 });
  expect(result.notices[0]).toBe('A finding of handed-in on wrong line is blocked: its quote is not at run.sh:1.');
  await expect(readFindings([join(dir, 'bad.json')])).rejects.toThrow(/bad.json cannot be read: findings.0.type/);
  const many = join(folder({ 'many.json': JSON.stringify(Array(5001).fill(finding('uncited'))) }), 'many.json');
  await expect(readFindings([many, many])).rejects.toThrow('more than the limit of 10000 findings');
});
