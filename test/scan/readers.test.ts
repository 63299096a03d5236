// biome-ignore-all lint/suspicious/noTemplateCurlyInString: Flux's variables look like JavaScript's.
import { expect, test } from 'vitest';
import { showPort } from '../../scan/readers/ports.ts';
import { composed, container, deployment, release, scanned } from './support.ts';

const summary = ({ image, ports, runs }) => [image?.value, ports?.map(({ value }) => showPort(value)).join(), runs];
const summaries = (files) =>
  Object.fromEntries(Object.entries(composed(files).services).map(([label, service]) => [label, summary(service)]));
const driftOf = async (files, listing) =>
  (await scanned(files, { observed: { 'lab.json': listing } }))
    .ofType('reconciliation')
    .flatMap(({ details }) => details)
    .sort();

test('quadlets, with their drop-ins, pods and image units', () => {
  expect(
    summaries({
      'a.container': '[Container]\n# Image=old\nImage=a:1\nPublishPort=1:1\nPublishPort=\nPublishPort=\\\n  80:8080',
      'b.container': '[Container]\nImage=b:1\nPod=site.pod',
      'b.container.d/10-tag.conf': '[Container]\nImage=b:2',
      'site.pod': '[Pod]\nPublishPort=127.0.0.1:443:443',
      'c.container': '[Container]\nImage=c.image\nNetwork=host\n[Service]\nType=oneshot',
      'c.image': '[Image]\nImage=quay.io/c:3',
      'd@.container': '[Container]\nImage=d:%i\nPublishPort=${PORT}:80',
      'e.container.j2': '[Container]\nImage=e:{{ tag }}\n{% if open %}\nPublishPort=1:1\n{% endif %}',
    }),
  ).toEqual({
    a: ['a:1', '80:8080', 'always'],
    b: ['b:2', '443:443', 'always'],
    c: ['quay.io/c:3', undefined, 'job'],
    'd@': [undefined, undefined, 'optional'],
    e: [undefined, undefined, 'always'],
  });
});

test('what a compose template computes, or holds under a condition, is unknown', () => {
  const template = `{# A stack #}
services:
  plain:
    image: plain:1
    environment:
      KEY: {{ key }}
  computed:
    image: "computed:{{ tag }}"
  either:
{% if arm %}
    image: either:arm
{% else %}
    image: either:x86
{% endif %}
{% if extra %}
  extra:
    image: extra:1
{% endif %}
  {{ name }}:
    image: unnamed:1`;
  for (const path of ['lab/compose.yaml.j2', 'roles/lab/templates/docker-compose.yml']) {
    expect(summaries({ [path]: template })).toEqual({
      plain: ['plain:1', undefined, 'always'],
      computed: [undefined, undefined, 'always'],
      either: [undefined, undefined, 'always'],
      extra: [undefined, undefined, 'optional'],
    });
    expect(composed({ [path]: template }).all[0].project).toMatchObject({ name: 'lab', partial: true });
  }
});

test('each overlay of a base has its own image, namespace and name; a patch is no workload', () => {
  const { all } = composed({
    'base/kustomization.yaml': 'resources: [web.yaml]',
    'base/web.yaml': deployment('web', 'acme/web:1'),
    'overlays/prod/kustomization.yaml':
      'namespace: prod\nnamePrefix: p-\nresources: [../../base]\nimages: [{ name: acme/web, newTag: "2" }]',
    'overlays/dev/kustomization.yaml': 'resources: [../../base]\npatches: [{ path: patch.yaml }]',
    'overlays/dev/patch.yaml': deployment('web', 'acme/web:edge'),
  });
  expect(all).toMatchObject([
    {
      image: { value: 'acme/web:2', citations: [{ path: 'overlays/prod/kustomization.yaml' }] },
      workload: { name: 'p-web', namespace: 'prod', cluster: 'prod' },
    },
    { image: undefined, workload: { name: 'web', cluster: 'dev' } },
  ]);
});

test('Flux: a release that no kustomization lists is switched off, and a substituted tag is unknown', () => {
  const flux = (name) =>
    `apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nspec: { path: ./apps/${name}/app, targetNamespace: home }`;
  const files = {
    'apps/kustomization.yaml': 'resources:\n  - on/ks.yaml\n  - var/ks.yaml\n  # - off/ks.yaml',
    ...Object.fromEntries(['on', 'off', 'var'].map((name) => [`apps/${name}/ks.yaml`, flux(name)])),
    'apps/on/app/release.yaml':
      'apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata:\n  name: &app on\nspec:\n  values:\n    *app:\n      image: { repository: acme/on, tag: 1.10 }',
    'apps/off/app/release.yaml': release('off', 'acme/off', '1'),
    'apps/var/app/release.yaml': release('var', 'acme/var', '"${TAG}"'),
    'charts/own/Chart.yaml': 'name: own',
    'charts/own/values.yaml': 'image: acme/own:4',
  };
  expect(summaries(files)).toMatchObject({
    on: ['acme/on:1.10', undefined, 'always'],
    off: ['acme/off:1', undefined, 'optional'],
    var: ['acme/var:?', undefined, 'always'],
    'own-own': ['acme/own:4', undefined, 'always'],
  });
  expect(composed(files).services.on).toMatchObject({ folder: 'apps/on', workload: { namespace: 'home' } });
});

test('a container is known by its unit, or by the name that podman gives it', async () => {
  const files = {
    'wiki.container': '[Container]\nImage=wiki:2',
    'chat.container': '[Container]\nImage=chat:1\nContainerName=%N-main',
    'mail.container': '[Container]\nImage=mail:1',
  };
  const rows = [
    { Names: ['systemd-wiki'], Image: 'wiki:1', State: 'running' },
    { Names: ['chat-main'], Image: 'chat:1', State: 'running', Labels: { PODMAN_SYSTEMD_UNIT: 'chat.service' } },
  ];
  expect(await driftOf(files, rows)).toEqual([
    'mail is declared, but does not run on lab',
    'wiki is declared with wiki:2, but runs with wiki:1 on lab',
  ]);
});

test('one node of a Swarm cannot show that a service runs nowhere, and the list of services can', async () => {
  const files = { 'shop/stack.yml': 'services:\n  web: { image: "web:1", ports: ["80:80"] }\n  db: { image: "db:1" }' };
  const task = {
    Names: `shop_web.2.${'a1b2c'.repeat(5)}`,
    Image: 'web:1@sha256:aa',
    State: 'running',
    Ports: '80/tcp',
  };
  expect(await driftOf(files, [task])).toEqual([]);
  const services = [
    { Name: 'shop_web', Image: 'web:1', Mode: 'replicated', Replicas: '2/2', Ports: '*:80->80/tcp' },
    { Name: 'shop_db', Image: 'db:1', Mode: 'replicated', Replicas: '0/1', Ports: '' },
  ];
  expect(await driftOf(files, services)).toEqual(['db is declared, but has stopped on lab']);
});

test('the pods of a cluster against its manifests', async () => {
  const pod = (namespace, name, image, { phase = 'Running', labels = {} } = {}) => ({
    kind: 'Pod',
    metadata: {
      name: `${name}-5d9c7-x2`,
      namespace,
      labels,
      ownerReferences: [{ kind: 'ReplicaSet', name: `${name}-5d9c7` }],
    },
    spec: { containers: [{ name, image, env: [{ name: 'TOKEN', value: 'hunter2' }] }] },
    status: { phase },
  });
  const files = {
    'web.yaml': ['web', 'mail', 'sick'].map((name) => deployment(name, `${name}:2`)).join('\n---\n'),
    'chat.yaml': release('chat', 'acme/chat', '3'),
    'compose.yaml': 'services: { elsewhere: { image: x } }',
  };
  const items = [
    pod('home', 'web', 'docker.io/library/web:1'),
    pod('home', 'sick', 'sick:2', { phase: 'Pending' }),
    pod('home', 'chat', 'acme/chat:3'),
    pod('home', 'store', 'redis:7', { labels: { 'app.kubernetes.io/instance': 'chat' } }),
    pod('home', 'miner', 'miner:1'),
    pod('kube-system', 'coredns', 'coredns:1'),
  ];
  expect(await driftOf(files, JSON.stringify({ apiVersion: 'v1', kind: 'List', items }, null, 2))).toEqual([
    'home/miner runs on lab, but the repository does not declare it',
    'mail is declared, but does not run on lab',
    'sick is declared, but has stopped on lab',
    'web is declared with web:2, but runs with docker.io/library/web:1 on lab',
  ]);
  expect(await driftOf(files, '{"kind":"List","items":[]}')).toEqual(['The snapshot of lab is empty']);
  await expect(driftOf(files, '{"items":[{"kind":"Secret"}]}')).rejects.toThrow('it lists no workload');
});

test('what no reader understands is named, and what it may declare is not called undeclared', async () => {
  const files = {
    'compose.yaml': 'name: a\nservices: { web: { image: x } }',
    'README.md': 'The web.',
    'main.tf': 'resource "docker_container" "ledger" {}',
  };
  const result = await scanned(files, { observed: { 'lab.json': [container('a', 'web', 'x'), { Names: 'ledger' }] } });
  expect(result).toMatchObject({ proposals: [], skipped: [{ kind: 'Terraform', files: 1, example: 'main.tf' }] });
});
