import { expect, test } from 'vitest';
import { scanned } from './support.ts';

const TYPE = 'fact-reconciliation';
const STACK = `services:
  postgres:
    image: postgres:18.1-alpine@sha256:abc
  grafana:
    image: grafana/grafana:latest
    ports: ["3001:3000"]
    x-host: nas`;

/** The READMEs that are found wrong, when each stands beside a stack of its own. */
async function wrongOf(readmes) {
  const files = readmes.flatMap((text, n) => [
    [`${n}/README.md`, text],
    [`${n}/compose.yaml`, STACK],
  ]);
  const cited = (await scanned(Object.fromEntries(files))).ofType(TYPE).flatMap(({ citations }) => citations);
  return readmes.filter((_, n) => cited.some(({ path }) => path === `${n}/README.md`));
}

test('real contradictions', async () => {
  const wrong = [
    'Data is kept in Postgres 16.',
    '- **PostgreSQL 16** – the database',
    'We use PostgreSQL\n18.0 for storage.',
    '| Item | Details |\n|---|---|\n| Images | `postgres:16-alpine` (pin it if you like) |',
    '| Service | Version |\n|---|---|\n| Postgres | 16 |',
    'We use Postgres 16 to store orders.',
    'It keeps its data in Postgres 16 and can be restarted.',
    'Postgres version: 16',
    'Grafana listens on port 8080.',
    'Grafana uses port 8080.',
    '`grafana` (port 8080) draws the charts.',
    '## Grafana\n\n- **Port:** 8080',
    'Grafana is available at http://localhost:3000.',
    '| Service | Host |\n|---|---|\n| grafana | pi |',
  ];
  expect(await wrongOf(wrong)).toEqual(wrong);
});

test('no contradiction', async () => {
  const fine = [
    'Point it to `postgres:5432`, as in postgres://app@postgres:5432/app.',
    'Data is kept in Postgres 18.',
    'You can also use `postgres:16`.',
    'The image is `postgres:18` or `postgres:16`.',
    'Alternatives:\n\n- `postgres:15`\n- `postgres:16`',
    'You can also use one of these:\n\n- `postgres:15`\n- `postgres:16`',
    'It needs Postgres 14+.',
    'We moved from Postgres 16 to 18.',
    '## Upgrading\n\nDump Postgres 16.',
    '```yaml\nimage: postgres:16\n```',
    '~~Postgres 16~~ <!-- Postgres 15 -->',
    'The exporter is `acme/postgres:0.15`, and postgres-exporter 0.15.',
    'Give Postgres 16 GB and Postgres 20 connections.',
    'It is Grafana 10.2.',
    'Grafana listens on port 3000.',
    'Grafana runs on Linux.',
    'Grafana listens on 127.0.0.1.',
    'From Postgres 16 to 18, dump it first.',
    '## Grafana\n\nPort: 3001',
  ];
  expect(await wrongOf(fine)).toEqual([]);
});

test('a citation has the line of its claim, whatever before it spans lines', async () => {
  const text = '---\na: b\n---\n> A `code\n> span`, <b\n> id=x> ~~old\n> text~~ [link](\n> a.md). It has Postgres 16.';
  const [{ citations }] = (await scanned({ 'README.md': text, 'compose.yaml': STACK })).ofType(TYPE);
  expect(citations[0]).toMatchObject({ path: 'README.md', line: 8 });
});

test('eleven READMEs with one cause are one proposal, which cites both sides of each', async () => {
  const files = Array.from({ length: 11 }, (_, n) => [
    [`stacks/s${n}/README.md`, '# Stack\n\nGrafana, and `postgres:16`.'],
    [`stacks/s${n}/compose.yaml`, STACK],
  ]);
  const older = {
    'stacks/old/README.md': 'Postgres 16.',
    'stacks/old/compose.yaml': 'services: { db: { image: "postgres:16" } }',
  };
  const { proposals } = await scanned({ ...Object.fromEntries(files.flat()), ...older });
  expect(proposals).toMatchObject([{ type: TYPE, subject: 'postgres version', findings: 11 }]);
  expect(proposals[0].citations).toHaveLength(22);
});

test('one doc that has fallen behind on several facts is one proposal', async () => {
  const result = await scanned({ 'compose.yaml': STACK, 'docs/lab.md': 'Postgres 16. Grafana listens on port 8080.' });
  expect(result.proposals).toMatchObject([{ subject: 'facts in docs/lab.md', findings: 2 }]);
});

test('docs against docs; a changelog and a record tell of the past', async () => {
  const result = await scanned({
    'docs/hosts.md': '| Host | IP |\n|---|---|\n| nas | 10.0.0.5 |\n| pi | 10.0.0.6 |',
    'docs/backup.md': 'The nas is at 10.0.0.9. The pi is at 10.0.0.6.\n\nWe run Redis 7.',
    'docs/cache.md': 'We run Redis 6.',
    'CHANGELOG.md': 'The pi is at 10.0.0.1.',
    'docs/adr/0001-pi.md': 'Status: Accepted\n\nThe pi is at 10.0.0.2.',
  });
  expect(result.proposals.flatMap(({ details }) => details).sort()).toEqual([
    'docs/backup.md gives the address of nas as 10.0.0.9, but docs/hosts.md has 10.0.0.5',
    'docs/cache.md gives the version of Redis as 6, but docs/backup.md has 7',
  ]);
});

test('the facts file against compose and against docs', async () => {
  const { proposals } = await scanned({
    'facts.yaml': 'postgres: { version: 17 }\ngrafana: { port: 3001, host: nas }\nnas:\n  address: 10.0.0.5',
    'compose.yaml': STACK,
    'README.md': 'Postgres 17, and Grafana. The nas is at 10.0.0.9.',
  });
  expect(proposals.map(({ title }) => title)).toEqual([
    'compose.yaml gives the version of postgres as 18.1, but facts.yaml has 17',
    'README.md gives the address of nas as 10.0.0.9, but facts.yaml has 10.0.0.5',
  ]);
});

test('a faulty facts file is listed, and an absent one is refused', async () => {
  const { unreadable } = await scanned({ 'facts.yaml': 'nas:\n  colour: red' });
  expect(unreadable).toEqual([
    { path: 'facts.yaml', reason: 'line 2: "colour" is not one of version, port, host, address' },
  ]);
  await expect(scanned({ 'a.md': 'a' }, { config: { facts: 'truth.yaml' } })).rejects.toMatchObject({
    code: 'bad-config',
  });
});

test('a secret in a cited line is masked', async () => {
  const { proposals } = await scanned({
    'compose.yaml': STACK,
    'README.md': 'Grafana. Postgres 16, with DB_PASSWORD=hunter2 set.',
  });
  expect(proposals[0].citations[0].quote).toBe('Grafana. Postgres 16, with DB_PASSWORD=*** set.');
});
