import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { folder } from '../support/files.ts';
import { git, pawlAt, repository } from '../support/pawl.ts';
import { container } from './support.ts';

const pawl = pawlAt();
beforeAll(async () => {
  const service = await pawl.up();
  return () => service.stop();
});

const FILES = {
  'compose.yaml': 'name: lab\nservices:\n  db:\n    image: postgres:18\n  mystery:\n    image: mystery:1\n',
  'README.md': 'We keep <b>all</b> in Postgres 16. \u001b[2J\n\nBackups are made by hand.\n',
  'docs/adr/0001-queue.md': '# A queue\n\nStatus: Pending\nDate: 2017-06-30\n',
};

test('with no config, it proposes each type, cites true lines, and leaves the repository alone', async () => {
  const repo = repository(FILES);
  const state = () => git(repo, 'for-each-ref') + git(repo, 'status', '--porcelain', '--ignored');
  const before = state();
  const listing = join(folder({ 'ps.json': JSON.stringify(container('lab', 'db', 'postgres:18')) }), 'ps.json');
  const record = await pawl.json(['scan', '--repo', repo, '--observed', `nas=${listing}`]);
  expect(record).toMatchObject({ outcome: 'proposed', blocked: 0, overLimit: 0 });
  expect(record.proposals.map(({ type }) => type)).toEqual([
    'reconciliation',
    'fact-reconciliation',
    'supersession',
    'documentation',
  ]);
  for (const { path, line, quote, snapshot } of record.proposals.flatMap(({ citations }) => citations)) {
    expect((snapshot ? readFileSync(path, 'utf8') : FILES[path]).split('\n')[line - 1]).toContain(quote);
  }
  expect(pawl.stored(`runs/${record.id}/report.md`)).toContain(
    '| README.md:1 | We keep \\<b\\>all\\</b\\> in Postgres 16.',
  );
  expect(state()).toBe(before);
});

test('an analyst is held to the same rule, and one that fails is passed over', async () => {
  const finding = (subject, quote) => ({
    type: 'documentation',
    subject,
    importance: 100,
    citations: [{ path: 'README.md', line: 3, quote }],
  });
  const reply = JSON.stringify({ findings: [finding('backups', 'made by hand'), finding('invented', 'made nightly')] });
  const repo = repository(
    {
      ...FILES,
      'analyst.sh': `#!/bin/sh\ntest "$PAWL_ROLE" = analyst && grep -q Backups README.md && echo '${reply}'`,
    },
    {
      agents: { mute: { kind: 'command', run: 'echo nothing' }, reader: { kind: 'command', run: './analyst.sh' } },
      roles: { analyst: ['mute', 'reader'] },
    },
  );
  const { proposals, blocked, events } = await pawl.json(['scan', '--repo', repo]);
  expect(proposals.filter(({ sources }) => sources.includes('analyst'))).toMatchObject([
    { subject: 'backups', importance: 35 },
  ]);
  expect(blocked).toBe(1);
  expect(events.map(({ code }) => code)).toEqual(expect.arrayContaining(['fallback', 'dropped']));
});

test('the terminal shows proposals and unread files as plain text', async () => {
  const { stdout, exitCode } = await pawl.run([
    'scan',
    '--repo',
    repository({ ...FILES, 'x/compose.yaml': 'services: [' }),
  ]);
  expect(exitCode).toBe(0);
  expect(stdout).toMatch(/README.md:1 {2}We keep[\s\S]*not read +x\/compose.yaml[\s\S]*3 proposals from 2 docs/);
  expect(stdout).not.toContain('\u001b');
});

test('an absent listing is bad usage', async () => {
  const record = await pawl.json(['scan', '--repo', repository(FILES), '--observed', join(folder(), 'absent.json')], 2);
  expect(record.failure.message).toMatch(/absent.json cannot be read: there is no such file/);
});
