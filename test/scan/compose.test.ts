// biome-ignore-all lint/suspicious/noTemplateCurlyInString: Compose's variables look like JavaScript's.
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { fileOf } from '../../scan/read/files.ts';
import { interpolate, readVariables } from '../../scan/readers/compose/variables.ts';
import { isOtherImage } from '../../scan/readers/image.ts';
import { showPort } from '../../scan/readers/ports.ts';
import { composed } from './support.ts';

const portsOf = ({ ports }) => ports?.map(({ value }) => showPort(value));
const variables = readVariables([fileOf('.env', '# note\nSET=a # why\nEMPTY=\nexport BOTH="${SET}b"\nRAW=\'$SET\'')]);

test.each([
  ['$SET-${SET}', 'a-a'],
  ['$$SET $${SET} 5$ }', '$SET ${SET} 5$ }'],
  ['${EMPTY:-d}|${EMPTY-d}|${UNSET-d}', 'd||d'],
  ['${SET:+r}|${EMPTY:+r}|${EMPTY+r}|${UNSET+r}', 'r||r|'],
  ['${UNSET:-${NONE:-${SET}x}y}z', 'axyz'],
  ['${SET:-${UNSET}}', 'a'],
  ['${SET:?set it}', 'a'],
  ['${PORT:-5432:5432}', '5432:5432'],
  ['$BOTH $RAW', 'ab $SET'],
  ['app:${UNSET}', undefined],
  ['${UNSET:?set it}', undefined],
  ['${UNSET:-open', undefined],
  ['${SET/a/b}', undefined],
  ['$PATH', undefined],
])('%s is interpolated to %s', (template, text) => expect(interpolate(template, variables).text).toBe(text));

test('any text survives escaping', () => {
  const text = fc.string({ unit: fc.constantFrom(...'${}:-+?aSET ') });
  fc.assert(
    fc.property(
      text,
      (each) =>
        interpolate(
          each.replaceAll('$', () => '$$'),
          variables,
        ).text === each,
    ),
    { seed: 6 },
  );
});

test('anchors and merges, cited where the value is written', () => {
  const { services } = composed({
    'compose.yaml': `x-a: &a { image: "one:16.10", restart: always }
x-b: &b { image: "two:2", ports: ["80:80"] }
services:
  merged: { <<: [*a, *b] }
  own: { image: "three:3", <<: *a }
  alias: *b`,
  });
  expect(services.merged).toMatchObject({ image: { value: 'one:16.10', citations: [{ line: 1 }] }, staysUp: true });
  expect([portsOf(services.merged), services.own.image.value, services.alias.citation.line]).toEqual([
    ['80:80'],
    'three:3',
    6,
  ]);
});

test('an override file appends, resets, replaces and removes', () => {
  const { services } = composed({
    'docker-compose.yml': `services:${['a', 'b', 'c', 'd'].map((name) => `\n  ${name}: { image: "x:1", ports: ["1000:1"] }`).join('')}`,
    'docker-compose.override.yml': `services:
  a: { image: "x:2", ports: ["2000:2"] }
  b: { ports: !reset [] }
  c: { ports: !override ["3000:3"] }
  d: !reset null`,
  });
  expect(Object.values(services).map(portsOf)).toEqual([['1000:1', '2000:2'], [], ['3000:3']]);
  expect(services.a.image).toMatchObject({ value: 'x:2', citations: [{ path: 'docker-compose.override.yml' }] });
});

test('COMPOSE_FILE picks the files, and .env the name, the profiles and the tag', () => {
  const { all } = composed({
    '.env': 'COMPOSE_FILE=deploy/base.yml:deploy/prod.yml\nCOMPOSE_PROJECT_NAME=shop\nCOMPOSE_PROFILES=on\nTAG=7',
    'deploy/base.yml':
      'services: { a: { image: "x:1" }, b: { image: y, profiles: [on] }, c: { image: z, profiles: [off] } }',
    'deploy/prod.yml': 'services: { a: { image: "x:${TAG}" } }',
  });
  expect(all.map(({ project, name, runs }) => `${project.name}/${name} ${runs}`)).toEqual([
    'shop/a always',
    'shop/b always',
    'shop/c optional',
  ]);
  expect(all[0].image).toMatchObject({
    value: 'x:7',
    citations: [{ path: 'deploy/prod.yml' }, { path: '.env', line: 4 }],
  });
});

test('include takes files of any name, with their own .env, once, and lists an absent one', () => {
  const { all, unreadable } = composed({
    'compose.yaml': 'name: lab\ninclude: [db/compose.yaml, private.yml, { path: [parts/web.yml, parts/more.yml] }]',
    'db/compose.yaml': 'include: [../compose.yaml]\nservices: { db: { image: "postgres:${PG}" } }',
    'db/.env': 'PG=18',
    'parts/web.yml': 'services: { web: { image: "web:1" } }',
    'parts/more.yml': 'services: { web: { image: "web:2" } }',
  });
  expect(all.map(({ project, image }) => `${project.name} ${image.value}`)).toEqual(['lab postgres:18', 'lab web:2']);
  expect(unreadable).toContainEqual({
    path: 'private.yml',
    reason: 'compose.yaml needs it, but it is not in the commit',
  });
});

test('extends follows a chain across files, whose bases are no services; a circle is listed', () => {
  const { services, unreadable } = composed({
    'app/compose.yaml':
      'services:\n  web: { extends: { file: ../lib/common.yml, service: mid }, ports: ["81:81"] }\n  loop: { extends: loop }',
    'lib/common.yml': 'services: { base: { image: "x:1", ports: ["80:80"] }, mid: { extends: { service: base } } }',
  });
  expect([Object.keys(services), services.web.image.value, portsOf(services.web)]).toEqual([
    ['web'],
    'x:1',
    ['80:80', '81:81'],
  ]);
  expect(unreadable).toEqual([
    { path: 'app/compose.yaml', reason: 'line 3: "extends" goes in a circle, or deeper than the limit of 50' },
  ]);
});

test.each([
  ['3000', '3000'],
  ['22:22', '22:22'],
  ['"${PORT:-5432:5432}"', '5432:5432'],
  ['"127.0.0.1:5000-5010:5000-5010/udp"', '5000-5010:5000-5010/udp'],
  ['"127.0.0.1::80"', '80'],
  ['"[::1]:6001:6002"', '6001:6002'],
  ['{ target: 443, published: "8083-9000" }', '8083-9000:443'],
  ['{ target: 53, protocol: udp }', '53/udp'],
  ['"${PORT}:80"', undefined],
  ['{ target: 80, published: "${PORT}" }', undefined],
])('the port %s is %s', (written, port) => {
  expect(portsOf(composed({ 'compose.yml': `services:\n  a:\n    ports:\n      - ${written}` }).services.a)?.[0]).toBe(
    port,
  );
});

test('a provider has no container, and the network of the host no published port', () => {
  const { services } = composed({
    'compose.yaml':
      'services: { a: { provider: { type: model } }, b: { image: x, network_mode: host, ports: ["1:1"] } }',
  });
  expect([services.a.runs, services.b.ports]).toEqual(['optional', undefined]);
});

test('namesakes get their project in their label, and other tools’ files are not compose', () => {
  const db = 'services: { postgres: { image: postgres } }';
  const { services, unreadable } = composed({
    'a/compose.yaml': db,
    'b/compose.yaml': db,
    '.gitlab-ci.yml': 'services: [postgres]',
    'chart/values.yaml': 'services: {{ nothing',
  });
  expect([Object.keys(services), unreadable]).toEqual([['a/postgres', 'b/postgres'], []]);
});

test.each([
  ['services:\n  a: [', /^line \d: not valid YAML/],
  ['services:\n  a: {}\n  a: {}', /line 3: the key "a" appears twice/],
  ['services: [a]', /line 1: .* needs a mapping/],
  ['services: { a: *nowhere }', /no anchor/],
  ['web: { image: x }', /Compose 1/],
])('%j is listed', (text, reason) => expect(composed({ 'compose.yaml': text }).unreadable[0].reason).toMatch(reason));

test('a billion aliases are not expanded', () => {
  const levels = Array.from({ length: 30 }, (_, n) => `x-${n + 1}: &l${n + 1} [*l${n}, *l${n}, *l${n}]`).join('\n');
  const { services } = composed({
    'compose.yaml': `x-0: &l0 [a]\n${levels}\nservices: { a: { image: x, ports: *l30 } }`,
  });
  expect(services.a.image.value).toBe('x');
});

test.each([
  ['docker.io/library/redis:7', 'redis:7', false],
  ['ghcr.io/acme/app:1', 'acme/app:1', false],
  ['redis', 'redis:latest', false],
  ['redis:7@sha256:aa', 'redis:7', false],
  ['redis:7@sha256:aa', 'redis', false],
  ['redis:7', '0123456789ab', false],
  ['localhost:5000/app', 'localhost:5000/app:latest', false],
  ['redis:7@sha256:aa', 'redis:7@sha256:bb', true],
  ['redis:7@sha256:aa', 'redis:6', true],
  ['redis:7', 'redis', true],
  ['ghcr.io/acme/app:1', 'quay.io/acme/app:1', true],
])('%s shown as %s is another image: %s', (declared, shown, other) =>
  expect(isOtherImage(declared, shown)).toBe(other),
);
