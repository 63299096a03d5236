import picomatch from 'picomatch';
import type { Config } from '../config/schema.ts';
import { within } from './confinement/paths.ts';

const CODE = '{js,cjs,mjs,jsx,ts,cts,mts,tsx,py,sh,rb}';

/** A candidate may add to these, because the checks also run on the tests as they were. */
const TESTS = [
  '**/{test,tests,__tests__,__snapshots__,tap-snapshots,__fixtures__,testdata,spec,e2e,cypress}/**',
  '**/{test,tests,testing}{,-,_}{util,utils,helper,helpers,support,fixtures,data}{/**,.*}',
  '**/*.{test,spec}.*',
  '**/*.{snap,golden}',
  `**/{test,tests,test-*,test_*,*-test,*_test,*_spec}.${CODE}`,
  '**/*_test.go',
];

/** What decides a candidate's fate, or runs with the user's rights later, and so is not the candidate's to change. */
const PROTECTED = {
  'a setting of the tests': [
    '**/{vitest,jest,playwright,cypress,ava,eslint,web-test-runner}{,.*}.config.*',
    '**/{karma,wdio}.conf.*',
    `**/{vitest,jest,mocha}[._-]*.${CODE}`,
    `**/{setupTests,setup-tests,setup-jest,setupJest,setupVitest}.${CODE}`,
    '**/.{eslintrc,mocharc,taprc,nycrc,c8rc,borp,coveragerc,rspec}{,.*}',
    '**/{conftest.py,pytest.ini,.pytest.ini,pytest.toml,.pytest.toml,tox.ini,noxfile.py,sitecustomize.py}',
    '**/{vitest.workspace.json,mocha.opts,jasmine.json,phpunit.xml,phpunit.xml.dist,nextest.toml}',
    '**/__mocks__/**',
  ],
  'part of a benchmark': [
    '**/{bench,benches,benchmark,benchmarks}/**',
    '**/*.{bench,benchmark}.*',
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

const testsOf = ({ judges }: Config) => matcher([...TESTS, ...(judges.tests ?? [])], true);

/** Tells the paths whose protection the config lifts. */
export function openedMatcher({ scope }: Config): (path: string) => boolean {
  const unprotected = matcher(scope.unprotect, false);
  return (path) => scope.allow.includes(path) || unprotected(path);
}

/** Tells the files of the holdout, which no agent sees. */
export const hiddenMatcher = ({ fitness }: Config) => matcher(fitness.command?.holdout?.hide ?? [], true);

/** The one objection that a change can get past, by only adding. */
export const IS_A_TEST = 'is protected: it is a test';

/**
 * Tells why a path, relative to the project's folder, may not change. What forbids ignores letter case, because
 * some file systems do.
 */
export function scopeObjection(config: Config): (path: string) => string | undefined {
  const { scope, copy, judges } = config;
  const allowed = matcher(scope.allow, false);
  const denied = matcher(scope.deny, true);
  const [isOpened, isTest] = [openedMatcher(config), testsOf(config)];
  const protections = [
    ...Object.entries(PROTECTED).map(([what, globs]) => ({ what, covers: matcher(globs, true) })),
    { what: 'hidden by the holdout', covers: hiddenMatcher(config) },
    { what: 'run by a check or the benchmark', covers: among(judges.scripts) },
  ];
  const isConfig = (path: string) => /(^|\/)pawl\.ya?ml$/i.test(path) || path === judges.configFile;
  return (path) => {
    if (path.startsWith('../')) return "is outside the project's folder";
    if (isConfig(path)) return "is pawl's config";
    if (among(copy)(path)) return 'is copied in by `copy`';
    if (denied(path)) return 'is denied by scope.deny';
    if (!allowed(path)) return 'is not in scope.allow';
    if (isOpened(path)) return undefined;
    const protection = protections.find(({ covers }) => covers(path));
    if (protection) return `is protected: it is ${protection.what}`;
    return isTest(path) ? IS_A_TEST : undefined;
  };
}

export function scopeMatcher(config: Config): (path: string) => boolean {
  const objection = scopeObjection(config);
  return (path) => objection(path) === undefined;
}

/** Tells the tests, their settings and the scripts that checks run, whether or not the scope lets them change. */
export function testMatcher(config: Config): (path: string) => boolean {
  const matchers = [testsOf(config), matcher(PROTECTED['a setting of the tests'], true), among(config.judges.scripts)];
  return (path) => matchers.some((matches) => matches(path));
}

export const isNamedAsTest = matcher(TESTS, true);
