// biome-ignore-all lint/suspicious/noTemplateCurlyInString: Compose's variables look like JavaScript's.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findTool } from '../../platform/tools.ts';
import { showPort } from '../../scan/readers/ports.ts';
import { folder, writeFiles } from '../support/files.ts';
import { composed } from './support.ts';

/** The services that the real Compose would start. */
function byCompose(files) {
  const program = findTool('docker-compose');
  if (!program) throw new Error('These tests need Docker Compose. `npm test` installs it.');
  const options = { cwd: writeFiles(join(folder(), 'repo'), files), env: { HOME: folder() }, encoding: 'utf8' };
  const output = execFileSync(program, ['config', '--format', 'json'], { ...options, stdio: 'pipe' });
  const { name, services } = JSON.parse(output.replaceAll('$$', '$'));
  return Object.entries(services).map(([service, { image, container_name, ports = [] }]) => ({
    name: `${name}/${service}`,
    image,
    container: container_name,
    ports: ports.map(({ published, target }) => `${published}:${target}`),
  }));
}

const byPawl = (files) =>
  composed(files)
    .all.filter(({ runs }) => runs !== 'optional')
    .map(({ project, name, image, containerName, ports }) => ({
      name: `${project.name}/${name}`,
      image: image?.value,
      container: containerName,
      ports: ports?.map(({ value }) => showPort(value)),
    }))
    .sort((a, b) => a.name.localeCompare(b.name));

const one = (image, more = '') => `services: { a: { image: "${image}", ${more} } }`;
const DB = 'services: { db: { image: pg, ports: ["2:2"] } }';

test.each(
  Object.entries({
    'the dialect of .env': {
      '.env': [
        'A: 1\nB=a#b # note\nexport  C = `c` \nD="\\$A \\"q\\" \\\\"',
        "E=$A # '$A'\nF='it\\'s $A'\nKEY=\"x\nA=2\ny\"\nB\nG=$$A",
      ].join('\n'),
      'compose.yaml': one('$A|$B|$C|$D|$E|$F|$G'),
    },
    'braces in a default': { '.env': 'T=1', 'compose.yaml': one('${T:-{a}}b${U:-{c}}d') },
    "the project's name": { 'compose.yaml': `name: ._My.Shop\n${one('${COMPOSE_PROJECT_NAME}-a')}` },
    'the order of file names': {
      'docker-compose.yml': one('x', 'container_name: main'),
      'docker-compose.override.yaml': one('last'),
      'compose.override.yml': one('first'),
    },
    'a port given twice, and an empty key': {
      'compose.yaml': one('x', 'container_name: kept, ports: ["80:80"]'),
      'compose.override.yaml': one('y', 'container_name: null, ports: [{ target: 80, published: "80" }, "81:81"]'),
    },
    'an included service that is overridden and extended': {
      'compose.yaml': 'include: [db/part.yaml]\nservices: { a: { extends: db }, db: { image: mine } }',
      'compose.override.yaml': 'services: { db: { ports: ["1:1"] } }',
      'db/part.yaml': DB,
    },
    "profiles in an included file's .env": {
      'compose.yaml': `include: [db/part.yaml]\n${one('x')}`,
      'db/.env': 'COMPOSE_PROFILES=on',
      'db/part.yaml': 'services: { db: { image: pg, profiles: [on] } }',
    },
    'paths in a later file start from the first': {
      '.env': 'COMPOSE_FILE=compose.yaml:more/part.yaml',
      'compose.yaml': one('x'),
      'more/part.yaml': 'services: { b: { extends: { file: base.yaml, service: db } } }',
      'base.yaml': DB,
    },
    'a second .env beside the file that the first names': {
      '.env': 'COMPOSE_FILE=deploy/stack.yaml\nA=1',
      'deploy/.env': 'A=2\nB=3',
      'deploy/stack.yaml': one('x:$A$B'),
    },
  }),
)('%s is read as Compose reads it', (_, files) => expect(byPawl(files)).toEqual(byCompose(files)));
