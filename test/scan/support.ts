import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { ScanConfig } from '../../config/scan.ts';
import { findRepository } from '../../platform/git/repository.ts';
import { folderStore } from '../../platform/store/folder.ts';
import { fileOf } from '../../scan/read/files.ts';
import { readServices } from '../../scan/readers/index.ts';
import { scan } from '../../scan/scan.ts';
import { folder, writeFiles } from '../support/files.ts';

const NOW = Date.UTC(2027, 0, 15);

/** Commits these files to `dir`, a new repository unless given. */
export function commit(files, { dir = folder(), date = '2027-01-01T00:00:00Z' } = {}) {
  const env = { PATH: process.env.PATH, GIT_COMMITTER_DATE: date, GIT_CONFIG_NOSYSTEM: '1' };
  const script =
    'git init -q --template= && git add -A && git -c user.name=t -c user.email=t@localhost commit -qm files';
  execFileSync('sh', ['-c', script], { cwd: writeFiles(dir, files), env });
  return dir;
}

/** Scans a repository, or these files. `observed` maps a file's name to its content, or to its rows. */
export async function scanned(files, { config = {}, observed = {}, ...job } = {}) {
  const listings = Object.entries(observed).map(([name, rows]) => [
    name,
    Array.isArray(rows) ? rows.map((row) => JSON.stringify(row)).join('\n') : rows,
  ]);
  const dir = folder(Object.fromEntries(listings));
  const { result, notices } = await scan({
    repository: await findRepository(typeof files === 'string' ? files : commit(files)),
    config: ScanConfig.parse(config),
    store: folderStore(folder()),
    snapshots: 'snapshots',
    observed: listings.map(([name]) => ({ path: join(dir, name) })),
    now: listings.length > 0 || config.hosts ? Date.now() : NOW,
    ...job,
  });
  const ofType = (type) => result.proposals.filter((proposal) => proposal.type === type);
  return {
    ...result,
    notices: notices.map(({ message }) => message),
    ofType,
    subjects: (type) =>
      ofType(type)
        .map(({ subject }) => subject)
        .sort(),
  };
}

/** The services of these files, by label. */
export function composed(texts) {
  const files = {
    paths: new Set(Object.keys(texts)),
    texts: new Map(Object.entries(texts).map(([path, text]) => [path, fileOf(path, text)])),
    unreadable: [],
  };
  const services = readServices(files, 'repo');
  return {
    services: Object.fromEntries(services.map((each) => [each.label, each])),
    all: services,
    unreadable: files.unreadable,
  };
}

/** A row of `docker ps`. */
export const container = (project, service, Image, more = {}) => ({
  Names: `${project}-${service}-1`,
  Image,
  State: 'running',
  Status: 'Up 3 hours',
  Ports: '',
  Labels: `description=one, two,com.docker.compose.project=${project},com.docker.compose.service=${service}`,
  ...more,
});

export const deployment = (name, image) =>
  `apiVersion: apps/v1\nkind: Deployment\nmetadata: { name: ${name} }\nspec:\n  template:\n    spec:\n      containers:\n        - { name: ${name}, image: "${image}" }`;

export const release = (name, repository, tag) =>
  `apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: { name: "${name}" }\nspec:\n  values:\n    image:\n      repository: ${repository}\n      tag: ${tag}`;
