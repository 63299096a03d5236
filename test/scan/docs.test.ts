import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { outcomeOf } from '../../domain/proposals/proposal.ts';
import { findRepository } from '../../platform/git/repository.ts';
import { recogniseKnowledge } from '../../scan/recognise.ts';
import { folder } from '../support/files.ts';
import { commit, release, scanned } from './support.ts';

const stack = (name, image = `acme/${name}:1`) => ({
  [`stacks/${name}/compose.yaml`]: `services:\n  ${name}:\n    image: ${image}`,
});
const accepted = (decision, title = 'A choice') => `# ${title}\n\nStatus: Accepted\n\n## Decision\n\n${decision}`;
const titlesOf = async (files, options) =>
  (await scanned(files, options)).proposals.flatMap(({ details }) => details).sort();

test('a product that a record chose and nothing runs', async () => {
  const files = {
    ...stack('cache', 'valkey/valkey:9'),
    'README.md': 'The cache.',
    'hosts/dns.nix': 'services.unbound.enable = true;',
    'adr/1.md': accepted('We will use Kafka for events, instead of NATS.'),
    'adr/2.md': accepted('Chosen option: "Redis", because it is known.'),
    'adr/3.md': accepted('See below.', 'ADR 3: Adopt Keycloak'),
    'adr/4.md': accepted('We use Unbound.'),
    'adr/5.md': accepted('We will not use Jenkins. If it grows, we deploy Grafana.'),
    'adr/6.md': accepted('We use managed Postgres.'),
    'adr/7.md': accepted('Replace Redis with Valkey.'),
  };
  expect(await titlesOf(files)).toEqual([
    'adr/1.md chose Kafka, but nothing runs it',
    'adr/2.md chose Redis, but cache runs valkey/valkey:9',
    'adr/3.md chose Keycloak, but nothing runs it',
  ]);
  const blind = await scanned({ ...files, 'compose.yaml': 'include: [private.yaml]' });
  expect([blind.proposals, outcomeOf(blind)]).toEqual([[], 'incomplete']);
  expect(blind.notices).toEqual([expect.stringMatching(/^private.yaml was not read/)]);
});

test('a documented service that nothing declares', async () => {
  const dir = commit({ ...stack('wiki'), ...stack('chat'), ...stack('mail'), ...stack('ledger') });
  rmSync(join(dir, 'stacks/ledger'), { recursive: true });
  const rows = ['wiki', 'chat', 'mail', 'Wiki again', 'Ledger', 'Jellyfin', 'Plex | on the NAS', 'Grafana'];
  commit(
    {
      'README.md': `# Lab\n\n| Service | Note |\n|---|---|\n${rows.map((row) => `| ${row} |`).join('\n')}\n\n## Planned\n\n- wiki\n- Immich`,
      'docs/apps/pinger.md': '# Pinger\n\nImage: `acme/pinger:2`',
      'docs/reading.md': '- Sonarr\n- Radarr\n- wiki',
      'proxy/Caddyfile': 'reverse_proxy grafana:3000\n# jellyfin:8096',
    },
    { dir },
  );
  expect(await titlesOf(dir)).toEqual([
    'README.md documents Jellyfin, but nothing declares it',
    'README.md documents Ledger, but nothing declares it',
    'docs/apps/pinger.md documents pinger, but nothing declares it',
  ]);
});

test('another image or version than the declared one', async () => {
  expect(
    await titlesOf({
      ...stack('wiki', 'ghcr.io/new/wiki:1'),
      'stacks/wiki/README.md': '# Wiki\n\n**Image:** `old/wiki:latest`\n\n## Backup\n\n**Image:** `alpine:3`',
      ...stack('chat', 'registry.lab/mirror/chat:1'),
      'stacks/chat/README.md': 'Image: `acme/chat`',
      'apps/mail/release.yaml': release('mail', 'docker.io/acme/mail', 'v3.1.0'),
      'README.md': '| Service | Image |\n|---|---|\n| mail | `acme/mail:v2.0.0` |',
    }),
  ).toEqual([
    'README.md gives the version of mail as 2.0.0, but apps/mail/release.yaml has 3.1.0',
    'stacks/wiki/README.md gives the image of wiki as old/wiki, but stacks/wiki/compose.yaml has new/wiki',
  ]);
});

test('the part of another product is not the service of that name', async () => {
  const compose = 'services: { ui: { image: u, ports: ["8233:80"] } }';
  expect(await titlesOf({ 'compose.yaml': compose, 'README.md': 'Jaeger UI (port 16686) shows traces.' })).toEqual([]);
});

test('a dead link, and no decoy', async () => {
  const result = await scanned({
    '.gitignore': '.env',
    'README.md':
      '[a](docs/a%20b.md#top) [b](docs/) [c](.env) [d](https://a.invalid/x) [e](../../issues) [f](#x) `[g](no.md)`\n' +
      'and <!-- [h](no.md) --> ~~[i](no.md)~~ [j](Docs/a%20b.md)\n\n<p>\n<img src="logo.png">\n</p>',
    'docs/a b.md': '[up](/README.md) and [gone][ref]\n\n[ref]: restore.md',
    'site/mkdocs.yml': '',
    'site/docs/a.md': '[b](../b/)',
    'CHANGELOG.md': '[old](old.md)',
  });
  expect(result.proposals.flatMap(({ citations }) => citations.map(({ path, line }) => `${path}:${line}`))).toEqual([
    'README.md:2',
    'README.md:5',
    'docs/a b.md:1',
  ]);
});

test('an overdue review in any doc, unless it was updated since', async () => {
  expect(
    await titlesOf({
      'a.md': '# A\n\nLast reviewed: 2025-03-01\nReview cycle: 6 months',
      'b.md': '# B\n\nNext review: 2025-03-01\nLast updated: 2026-12-01',
      'c.md': '# Alerts\n\nDate: 2020-01-01\n\nReview frequency: monthly',
    }),
  ).toEqual(['The review of a.md was due 2025-08-31']);
});

test('a reference is found however records are named and filed', async () => {
  const older = (title) => `# ${title}\n\nStatus: Accepted`;
  const newer = (reference) => `# New\n\nStatus: Accepted\nSupersedes: ${reference}`;
  const stale = {
    'net/adr/2020-01-01-ADR-001-dns.md': older('DNS'),
    'net/adr/vpn.md': older('ADR 2: VPN'),
    'adr/0003-disks/README.md': older('Disks'),
    'adr/old-mail.md': older('Mail'),
    'adr/moved/chat.md': older('Chat'),
    'adr/x.md': older('Nightly tapes'),
  };
  const references = ['ADR-001', 'ADR 2', '3', '[[old-mail]]', '[it](chat.md)', 'Nightly tapes'];
  const result = await scanned({
    ...stale,
    ...Object.fromEntries(references.map((reference, n) => [`adr/002${n}-new.md`, newer(reference)])),
    'adr/0030-odd.md': '# Odd\n\nStatus: Simmering',
    'notes/drill.md': '---\ntype: report\nstatus: draft\ndate: 2020-01-01\n---\n# Drill\n\n## Decision\n\nGo.',
  });
  expect(result.subjects('supersession')).toEqual(Object.keys(stale).sort());
  expect(result.notices).toEqual([expect.stringMatching(/0030-odd.md:3 has the status "Simmering"/)]);
});

test('French records, and the date that is named as what it is', async () => {
  expect(
    await titlesOf({
      'adr/1.md': '# Un\n\n**Statut :** Planifiée\n**Date :** 2025-01-01\n**Mise à jour :** 2025-02-01',
      'adr/2.md': '# Deux\n\nStatut : Adoptée\nDate de décision : 2025-01-01\nProchaine révision : 1 an',
    }),
  ).toEqual([
    'The review of adr/2.md was due 2026-01-01',
    'adr/1.md still says "Planifiée"; it was last updated 2025-02-01',
  ]);
});

test('a stack is judged by its main service; a wish, a log and test data count for nothing', async () => {
  const result = await scanned(
    {
      'photos/compose.yaml':
        'services: { gallery: { image: g, depends_on: [thumbs] }, thumbs: { image: t }, db: { image: postgres } }',
      ...stack('wiki'),
      ...stack('speed-test'),
      'README.md': '# Lab\n\n<table><tr><td>Wiki</td></tr></table>\n\n## Roadmap\n\nA gallery.',
      'CHANGELOG.md': 'Add the gallery.',
      'lib/e2e-tests/adr/1.md': 'Status: Proposed\nDate: 2020-01-01\n\n[a](no.md)',
      'roles/a/molecule/compose.yaml': 'services: [',
    },
    { config: { ignore: ['stacks/speed-test', 'molecule'] } },
  );
  expect([result.proposals.map(({ subject }) => subject), result.unreadable]).toEqual([['gallery'], []]);
  expect(result.notices).toEqual([expect.stringMatching(/^scan.ignore has "molecule", which matches no file/)]);
});

test('a partial clone is refused only for a file that scan reads, which is named', async () => {
  const origin = commit({ 'README.md': '[a](photos/a.jpg)', 'photos/a.jpg': 'picture', 'docs/b.md': 'text' });
  const git = (cwd, ...args) => execFileSync('git', args, { cwd, env: { PATH: process.env.PATH }, stdio: 'pipe' });
  git(origin, 'config', 'uploadpack.allowFilter', 'true');
  const clone = folder();
  git(clone, 'clone', '--filter=blob:none', '--sparse', `file://${origin}`, '.');
  await expect(scanned(clone)).rejects.toThrow('partial clone that lacks docs/b.md, which');
  git(clone, 'sparse-checkout', 'add', 'docs');
  expect(outcomeOf(await scanned(clone))).toBe('clean');
});

test('init takes a repository of stacks for one to scan, and a program with a compose file for none', async () => {
  const recognise = async (files) => recogniseKnowledge(await findRepository(commit(files)));
  expect((await recognise(stack('wiki'))).found).toContain('1 service (1 Compose)');
  expect(await recognise({ ...stack('wiki'), 'package.json': '{}' })).toBeUndefined();
});

test('a decision on a sidecar, which earlier releases proposed, holds for its stack', async () => {
  const dir = commit({ 'wiki/compose.yaml': 'services:\n  wiki: { image: w }\n  db: { image: postgres }' });
  const [{ id }] = (await scanned(dir)).proposals;
  const citations = [{ path: 'wiki/compose.yaml', line: 3, quote: 'db: { image: postgres }' }];
  const earlier = { decided: [{ id, fingerprint: 'of the sidecar', citations }] };
  expect(await scanned(dir, { earlier })).toMatchObject({ proposals: [], leftOut: 1 });
});

test('what a script, a program, JSON or a variable may declare is not gone, and the scan is not clean', async () => {
  const declarations = {
    'bin/up.sh': 'docker run --name pinger \\\r\n  -d acme/ntfy',
    'infra/index.js': 'new docker.Container("pinger", { image: "acme/ntfy" })',
    'pinger.json': '{ "kind": "Deployment", "metadata": { "name": "ntfy" } }',
    'site.yml': '- docker_compose_v2:\n    definition:\n      services: { pinger: { image: ntfy } }',
    'all/compose.yaml.j2': 'services:\n{% for each in apps %}\n  {{ each }}:\n    image: a\n{% endfor %}',
  };
  const files = {
    ...stack('wiki'),
    'README.md': 'The wiki.',
    'group_vars/all.yml': 'apps: [pinger, ntfy]',
    'adr/1.md': accepted('The `pinger` service wakes us.'),
  };
  expect(await titlesOf(files)).toEqual(['adr/1.md is accepted, but the repository no longer declares pinger']);
  for (const [path, text] of Object.entries(declarations))
    expect(outcomeOf(await scanned({ ...files, [path]: text })), path).toBe('incomplete');
});

test('a deleted stack is gone although a tile names it, and is not if a chart runs it', async () => {
  const dir = commit({ ...stack('wiki'), ...stack('ledger'), ...stack('pinger'), 'units/radio.container': '' });
  for (const path of ['stacks/ledger', 'stacks/pinger', 'units']) rmSync(join(dir, path), { recursive: true });
  const files = {
    'README.md': '- wiki\n- Ledger\n- Pinger',
    'tiles.yaml': 'ledger: { href: "http://ledger.lab" }',
    'apps/wiki/values.yaml': 'pinger:\n  enabled: true',
    'adr/1.md': accepted('Yes.', 'Radio in the kitchen'),
    'adr/2.md': accepted('Yes.', 'Radio in the shed').replace('Accepted', 'Accepted, not yet built'),
  };
  expect(await titlesOf(commit(files, { dir }))).toEqual([
    'README.md documents Ledger, but nothing declares it',
    'adr/1.md is accepted, but the repository no longer declares radio',
  ]);
});

test('services and images in sentences, headings, pages and lists of ports', async () => {
  expect(
    await titlesOf({
      'compose.yaml': 'services:\n  cache: { image: "valkey/valkey:9", ports: ["6379:6379"] }',
      'README.md':
        '# Lab\n\nPlex runs on port 32400.\n\n## Cache\n\nThe cache runs the image `redis:7`.\n\n## Mealie\n\nFood.',
      'docs/net.md': '| Port | Service |\n|-|-|\n| 6379 | cache |\n| 81 | Ledger |\n| 22 | SSH |',
      'docs/apps/pinger.md': '# Pinger\n\nIt runs as a container.',
      'docs/upgrade.md': 'First [back up](backup.md).',
      'adr/1.md': accepted('Events go through Kafka.'),
    }),
  ).toEqual([
    'README.md documents Mealie, but nothing declares it',
    'README.md documents Plex, but nothing declares it',
    'README.md gives the image of cache as redis, but compose.yaml has valkey/valkey',
    'adr/1.md chose Kafka, but nothing runs it',
    'docs/apps/pinger.md documents pinger, but nothing declares it',
    'docs/net.md documents Ledger, but nothing declares it',
    'docs/upgrade.md links to docs/backup.md, which does not exist',
  ]);
});

test("an app's proxy and database need no doc, and sample records make no task", async () => {
  const open = 'Status: Proposed\nDate: 2020-01-01';
  expect(
    await titlesOf({
      'cameras/compose.yaml': 'services: { frigate: { image: f }, caddy: { image: caddy } }',
      'cameras/README.md': 'Frigate records.',
      'apps/photos/release.yaml': release('photos', 'acme/photos', '1'),
      'apps/photos/store/release.yaml': release('photos-postgres', 'postgres', '18'),
      'docs/next-steps.md': 'Photos',
      'examples/adr/1.md': open,
      'lib/test_support/adr/1.md': open,
    }),
  ).toEqual(['No doc covers the service photos']);
});

test('a folder that is deployed is no archive, whatever its name', async () => {
  const files = {
    'apps/wiki/release.yaml': release('wiki', 'acme/wiki', '1'),
    'apps/archive/crawler/release.yaml': release('crawler', 'acme/crawler', '1'),
    'README.md': '- wiki\n- crawler',
  };
  expect(await titlesOf(files)).toEqual(['README.md documents crawler, but nothing declares it']);
  const listed = 'resources: [wiki/release.yaml, archive/crawler/release.yaml]';
  expect(await titlesOf({ ...files, 'apps/kustomization.yaml': listed })).toEqual([]);
});
