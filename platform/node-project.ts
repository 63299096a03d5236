import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { PawlError } from '../domain/reasons.ts';
import type { Repository } from './git/repository.ts';

const texts = z.record(z.string(), z.string()).catch({});
const Manifest = z.object({
  scripts: texts,
  dependencies: texts,
  devDependencies: texts,
  optionalDependencies: texts,
  packageManager: z.string().catch(''),
  name: z.string().catch(''),
  main: z.unknown().optional(),
  exports: z.unknown().optional(),
  workspaces: z.unknown().optional(),
});

const PACKAGE_MANAGERS = [
  { name: 'pnpm', lockfile: 'pnpm-lock.yaml', setup: 'pnpm install --frozen-lockfile' },
  { name: 'yarn', lockfile: 'yarn.lock', setup: 'yarn install --frozen-lockfile' },
  { name: 'bun', lockfile: 'bun.lock', setup: 'bun install --frozen-lockfile' },
  { name: 'npm', lockfile: 'package-lock.json', setup: 'npm ci' },
];

function readManifest(dir: string) {
  const path = join(dir, 'package.json');
  try {
    return Manifest.parse(existsSync(path) ? JSON.parse(new TextDecoder().decode(readFileSync(path))) : {});
  } catch (error) {
    throw new PawlError('bad-input', `${path} cannot be read: ${(error as Error).message}`);
  }
}

/** A monorepo keeps its lockfile above the project. */
function packageManager({ root, project }: Repository, declared: string) {
  for (let dir = project; dir.startsWith(root) && dir !== dirname(dir); dir = dirname(dir)) {
    const found = PACKAGE_MANAGERS.find(({ lockfile }) => existsSync(join(dir, lockfile)));
    if (found) return found;
  }
  const name = PACKAGE_MANAGERS.find((known) => declared.startsWith(`${known.name}@`))?.name ?? 'npm';
  return { name, setup: `${name} install` };
}

/**
 * npm's own projects lint after their tests, and after that compare the repository with a template, which needs its
 * remote. Their CI leaves that last hook out, and so does this.
 */
function checksOf(manager: string, scripts: Record<string, string>): string[] {
  const [, after] = /^npm run ([\w:-]+)$/.exec(scripts.posttest ?? '') ?? [];
  const isChained = manager === 'npm' && after && scripts[`post${after}`] && !scripts.pretest;
  return isChained ? ['test', after].map((name) => `npm run ${name} --ignore-scripts`) : [`${manager} run test`];
}

/** What a project's `package.json` and lockfile say, as commands. */
export function readNodeProject(repository: Repository) {
  const manifest = readManifest(repository.project);
  const { scripts, dependencies, devDependencies, optionalDependencies } = manifest;
  const { name, setup } = packageManager(repository, manifest.packageManager);
  const hasTests = scripts.test !== undefined && !scripts.test.includes('no test specified');
  const packages = Object.keys({ ...dependencies, ...devDependencies, ...optionalDependencies });
  return {
    name: manifest.name,
    manager: name,
    scripts,
    install: setup,
    build: scripts.build === undefined ? undefined : `${name} run build`,
    checks: hasTests ? checksOf(name, scripts) : [],
    packages,
    hasPackages: packages.length > 0,
    hasEntryPoint: Boolean(manifest.main ?? manifest.exports),
    hasWorkspaces: Boolean(manifest.workspaces) || existsSync(join(repository.project, 'pnpm-workspace.yaml')),
  };
}
