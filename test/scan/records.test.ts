import { rmSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { dateIn, showDay } from '../../scan/decisions/dates.ts';
import { statusIn } from '../../scan/decisions/status.ts';
import { commit, scanned } from './support.ts';

const inFolder = (records) =>
  Object.fromEntries(Object.entries(records).map(([name, text]) => [`docs/adr/${name}.md`, text]));
const record = (status, rest = '', date = '2017-06-30') =>
  `# A choice\n\nDate: ${date}\n\n## Status\n\n${status}\n\n## Decision\n\n${rest}\n`;

/** Scans both sets together, and expects exactly the first to be stale. */
async function expectStale(stale, fine, others = {}) {
  const result = await scanned({ ...inFolder({ ...stale, ...fine }), ...others });
  expect(result.subjects('supersession')).toEqual(Object.keys(inFolder(stale)).sort());
  expect(result.blocked).toBe(0);
  return result;
}

test.each([
  ['Superceded by [7](0007-x.md)', 'retired'],
  ['Partly superseded', 'retired'],
  ['ersetzt durch ADR-7', 'retired'],
  ['Accepted, superseded by 7', 'retired'],
  ['Akzeptiert', 'accepted'],
  ['✅ Accepté', 'accepted'],
  [':white_check_mark: Accepted', 'accepted'],
  ['Accepted (pending rollout)', 'accepted'],
  ['Proposed → Accepted', 'accepted'],
  ['Accepted, supersedes 3', 'accepted'],
  ['Pending', 'open'],
  ['on hold', 'open'],
  ['Proposed (not yet accepted)', 'open'],
  ['proposed | accepted | rejected', undefined],
  ['{proposed}', undefined],
  ['This proposal uses RFC 2119', undefined],
])('the status "%s" is %s', (text, status) => expect(statusIn(text)).toBe(status));

test.each([
  ['2017-06-30', '2017-06-30'],
  ['2017-06-30T23:00:00+02:00', '2017-06-30'],
  ['5. Oktober 2026', '2026-10-05'],
  ['5 octobre 2026', '2026-10-05'],
  ['October 5th, 2026', '2026-10-05'],
  ['05.10.2026', '2026-10-05'],
  ['31/01/2025', '2025-01-31'],
  ['02/11/2025', '2025-02-11', '2025-11-02'],
  ['March 2024', '2024-03-01', '2024-03-31'],
  ['Q3 2025', '2025-07-01', '2025-09-30'],
])('the date "%s" is %s', (text, earliest, latest = earliest) => {
  expect(Object.values(dateIn(text)).map(showDay)).toEqual([earliest, latest]);
});

test('no day lies outside what is read from it, however it is written', () => {
  const day = fc.integer({ min: 10_957, max: 25_000 }).map((days) => days * 86_400_000);
  const locale = fc.constantFrom('en-US', 'en-GB', 'de', 'fr', 'es', 'nl', 'sv');
  fc.assert(
    fc.property(day, locale, fc.constantFrom('long', 'numeric'), (time, language, month) => {
      const text = new Date(time).toLocaleDateString(language, {
        day: 'numeric',
        month,
        year: 'numeric',
        timeZone: 'UTC',
      });
      const { earliest, latest } = dateIn(text);
      expect(earliest <= time && time <= latest, text).toBe(true);
    }),
    { seed: 6 },
  );
  expect([dateIn('2025-02-30'), dateIn('YYYY-MM-DD'), dateIn('next May')]).toEqual([undefined, undefined, undefined]);
});

test('a proposal left open, in each way of writing a status, and no decoy', () =>
  expectStale(
    {
      '0001-section': record('Pending'),
      '0001-same-number': '# B\n\n- Status: proposed\n- Date: 2020-01-01',
      'no-number': '# C\n\n**Status:** Vorgeschlagen  \n**Datum:** 5. Oktober 2021',
      'front-matter': '---\nstatus: on hold\ndate: 2020-01-01\n---\n# D',
      table: '# E\n\n| Status | Date |\n|---|---|\n| Draft | 2020-01-01 |',
      pairs: '# F\n\n| | |\n|---|---|\n| **Status** | Draft |\n| **Date** | 2020-01-01 |',
      '2019-03-04-dated-by-name': '# G\n\nStatus: Proposed',
      windows: `\uFEFF---\nStatus: Proposed\nDate: 2020-01-01\n---\n# H`.replaceAll('\n', '\r\n'),
    },
    {
      'old-but-accepted': record('Accepted'),
      recent: record('Proposed', '', '2026-12-01'),
      fence: '# A\n\nDate: 2017-01-01\n\n```yaml\nstatus: proposed\n```',
      migration: '# A\n\nDatum: 2017-01-01\n\n## Status der Migration\n\nOffen',
      comment: '# A\n\nDate: 2017-01-01\n\n<!--\nStatus: Proposed\n-->',
      struck: record('~~Proposed~~ Accepted'),
      history: record('- 2017-06-30 Proposed\n- 2017-07-30 Accepted'),
      'later-status': record('Accepted', '### Rollout\n\nStatus: pending'),
      '0000-template': record('Proposed'),
      'adr-template': record('Proposed'),
    },
    { 'docs/tasks.md': '# Tasks\n\nStatus: open\n\nDate: 2017-01-01' },
  ));

test('an open record without a date is as old as its last commit', async () => {
  const dir = commit(inFolder({ old: 'Status: Proposed' }), { date: '2020-05-05T00:00:00Z' });
  const { proposals } = await scanned(commit(inFolder({ new: '# New\n\nStatus: Proposed' }), { dir }));
  expect(proposals.map(({ title }) => title)).toEqual([
    'docs/adr/old.md still says "Proposed"; it was last changed 2020-05-05',
  ]);
});

test('an overdue review, and a notice where the date is ambiguous', async () => {
  const cycle = (day) => `---\nstatus: accepted\ndate: 2019-01-01\nlast_reviewed: ${day}\nreview_cycle: 180d\n---\n# A`;
  const { notices } = await expectStale(
    {
      cycle: cycle('2026-01-01'),
      'at-the-end': record('Accepted', 'Text.\n\n---\n\n**Next Review:** 2026-03-01'),
      'either-way': record('Accepted', '## Next review\n\n02/11/2025'),
    },
    {
      'cycle-running': cycle('2026-10-01'),
      future: record('Accepted', 'Next Review: 2028-01-01'),
      repeated: record('Accepted', 'Review Date: 2017-06-30'),
      done: record('Accepted', 'Next Review: 2020-01-01\nLast reviewed: 2020-02-01'),
      retired: record('Superseded', 'Next Review: 2020-01-01'),
      ambiguous: record('Accepted', 'Next Review: 01/02/2027'),
    },
  );
  expect(notices).toEqual([
    expect.stringMatching(/ambiguous.md is stale if its date means 2027-01-02, but not .* 2027-02-01/),
  ]);
});

test('a record that another supersedes while it says accepted', async () => {
  const accepted = record('Accepted');
  const { proposals, notices } = await expectStale(
    {
      '0001-a': accepted,
      '0002-b': accepted,
      '0003-c': accepted,
      '0004-d': record('Akzeptiert'),
      '0010-chain': accepted,
    },
    {
      '0005-partly': accepted,
      '0006-by-a-proposal': accepted,
      '0007-marked': record('Superceded by [20](0020-x.md)'),
      '0008-twin': accepted,
      '0008-other-twin': accepted,
      '0009-denied': accepted,
      '0020-x': record('Accepted\n\nSupersedes [1. A](./0001-a.md) and [7](0007-marked.md)'),
      '0021-y': '---\nstatus: accepted\nsupersedes: [ADR-0002, 3]\n---\n# Y',
      '0022-z': record('Akzeptiert, ersetzt ADR 4'),
      '0027-link': record('Superseded by 20', 'Supersedes: ADR-10'),
      '0028-refused': record('Rejected', 'Supersedes: ADR-9'),
      '0023-none': record('Accepted', 'Supersedes: None'),
      '0024-part': record('Accepted', 'This ADR supersedes ADR-5 in part. It replaces 9 servers.'),
      '0025-open': record('Proposed', 'Supersedes: ADR-6', '2027-01-01'),
      '0026-twin': record('Accepted', 'Supersedes: ADR-8\n\nThis does not supersede ADR-9.'),
    },
  );
  expect(proposals[0].citations.map(({ path, line }) => `${path}:${line}`)).toEqual([
    'docs/adr/0001-a.md:7',
    'docs/adr/0020-x.md:9',
  ]);
  expect(proposals.filter(({ findings }) => findings > 1)).toEqual([]);
  expect(notices).toEqual([expect.stringMatching(/0026-twin.md.*several records share/)]);
});

test('an accepted record whose subject is gone', async () => {
  const titled = (title) => `# ${title}\n\nStatus: Accepted`;
  const dir = commit({
    'wiki/compose.yaml': 'services: { wiki: { image: wiki } }',
    'minio/compose.yaml': 'services: { minio: { image: minio } }',
  });
  rmSync(join(dir, 'minio'), { recursive: true });
  const records = inFolder({
    deleted: titled('Use MinIO for backups'),
    named: record('Accepted', 'Sessions live in the `memcached` service.'),
    field: '---\nstatus: accepted\nservice: etcd\n---\n# A',
    removal: titled('Retire MinIO'),
    present: record('Accepted', 'Pages live in the `wiki` service.'),
    'never-a-stack': titled('Use Terraform'),
  });
  const result = await scanned(commit(records, { dir }));
  expect(result.subjects('supersession')).toEqual(['docs/adr/deleted.md', 'docs/adr/field.md', 'docs/adr/named.md']);
});
