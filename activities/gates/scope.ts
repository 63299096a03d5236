import picomatch from 'picomatch';
import type { Config } from '../../config/schema.ts';
import { within } from '../confinement/paths.ts';

/** What decides a candidate's fate, or runs with the user's rights later, and so is not the candidate's to change. */
const PROTECTED = {
  'a test': [
    '**/{test,tests,__tests__,spec,e2e,cypress}/**',
    '**/*.{test,spec}.*',
    '**/{test_*.py,*_test.py,*_test.go,conftest.py}',
    '**/{vitest,jest,playwright,cypress,eslint}.config.*',
    '**/.{eslintrc,mocharc}*',
  ],
  'part of a benchmark': [
    '**/{bench,benches,benchmark,benchmarks}/**',
    '**/*.bench.*',
    '{bench,benchmark}.{js,mjs,cjs,ts,py,sh,rb}',
  ],
  'a CI or git file': [
    '**/.{github,gitea,forgejo,circleci,buildkite,woodpecker,ci,husky,githooks}/**',
    '**/.{gitlab-ci,travis,drone,woodpecker,pre-commit-config}.{yml,yaml}',
    '**/{Jenkinsfile,azure-pipelines.yml,bitbucket-pipelines.yml,.gitattributes,.gitmodules}',
  ],
  'a lockfile or a dependency': [
    '**/{package-lock.json,npm-shrinkwrap.json,pnpm-lock.yaml,bun.lockb,go.sum,*.lock}',
    '**/{.npmrc,.yarnrc,.yarnrc.yml,.pnpmfile.cjs}',
    '**/node_modules{,/**}',
  ],
};

/** A folder's name stands for all that is in it, as it does in `.gitignore`. */
function matcher(globs: string[], nocase: boolean) {
  const patterns = globs.map((glob) => glob.replace(/^\.?\/|\/$/g, '').replace(/^\.?$/, '**'));
  return picomatch([...patterns, ...patterns.map((glob) => `${glob}/**`)], { dot: true, nocase, nonegate: true });
}

const among = (paths: string[]) => (path: string) =>
  paths.some((other) => within(path.toLowerCase(), other.toLowerCase()));

/**
 * Tells why a path, relative to the project's folder, may not change. What forbids ignores letter case, because
 * some file systems do.
 */
export function scopeObjection({ scope, copy, judges }: Config): (path: string) => string | undefined {
  const allowed = matcher(scope.allow, false);
  const denied = matcher(scope.deny, true);
  const unprotected = matcher(scope.unprotect, false);
  const protections = [
    ...Object.entries(PROTECTED).map(([what, globs]) => ({ what, covers: matcher(globs, true) })),
    { what: 'run by a check or the benchmark', covers: among(judges.scripts) },
  ];
  const isConfig = (path: string) => /(^|\/)pawl\.ya?ml$/i.test(path) || path === judges.configFile;
  return (path) => {
    if (path.startsWith('../')) return "is outside the project's folder";
    if (isConfig(path)) return "is pawl's config";
    if (among(copy)(path)) return 'is copied in by `copy`';
    if (denied(path)) return 'is denied by scope.deny';
    if (!allowed(path)) return 'is not in scope.allow';
    if (scope.allow.includes(path) || unprotected(path)) return undefined;
    const protection = protections.find(({ covers }) => covers(path));
    return protection && `is protected: it is ${protection.what}`;
  };
}

export function scopeMatcher(config: Config): (path: string) => boolean {
  const objection = scopeObjection(config);
  return (path) => objection(path) === undefined;
}

/** Tells the tests, and the scripts that checks run, whether or not the scope lets them change. */
export function testMatcher({ judges }: Config): (path: string) => boolean {
  const [isTest, isRun] = [matcher(PROTECTED['a test'], true), among(judges.scripts)];
  return (path) => isTest(path) || isRun(path);
}
