import { z } from 'zod';
import { type Files, quoted } from './project.ts';
import { readToml } from './toml.ts';

/** A group may also include another. */
const texts = z.array(z.unknown()).transform((all) => all.filter((each) => typeof each === 'string'));
const groups = z.record(z.string(), texts).catch({});
const Pyproject = z.object({
  project: z
    .object({ dependencies: texts.catch([]), 'optional-dependencies': groups, dynamic: texts.catch([]) })
    .optional(),
  'dependency-groups': groups,
  tool: z
    .object({ poetry: z.object({ dependencies: z.record(z.string(), z.unknown()).catch({}) }).optional() })
    .catch({}),
});

const REQUIREMENTS = /^((tests?|requirements)\/)?[\w.-]*requirements[\w.-]*\.txt$|^requirements\/[\w-]+\.txt$/;
const FOR_TESTS = /test|bench/;
/** What a project's developers use beside the tests. */
const TOOL =
  /^(mypy|ruff|black|flake8.*|isort|pylint|pyright|tox|nox|pre-commit|sphinx.*|twine|build|wheel|types-.*|codecov|coveralls)$/;

const nameOf = (requirement: string) => /^[\w.-]*/.exec(requirement)?.[0].toLowerCase().replaceAll('_', '-') ?? '';

/** Its code is compiled or generated, or asks for its own version, and so does not run from its source alone. */
function needsInstalling({ paths, read }: Files): boolean {
  const settings = ['pyproject.toml', 'setup.py', 'setup.cfg'].map(read).join('\n');
  if (/ext.modules|maturin|scikit.build|mesonpy|write_to|version[-_]file|pytest11/.test(settings)) return true;
  const isOwn = (path: string) => /^(src\/)?\w+\/(__init__|_?_?version_?_?)\.py$/.test(path);
  return paths.some((path) => isOwn(path) && /importlib[._]metadata|import metadata|pkg_resources/.test(read(path)));
}

/**
 * The arguments for `pip install`. The project itself stays out where it can run from its source: an install that reads
 * the source would be made again for each candidate. `used` is the text of its tests and benchmarks.
 */
export function packagesFor(files: Files, used: string, tools: string[]) {
  const { paths, read } = files;
  const { project, 'dependency-groups': ofDevelopers, tool } = Pyproject.parse(readToml(files, 'pyproject.toml'));
  const linesOf = (path: string) => read(path).match(/^[A-Za-z][^\s#]*(?: +[^\s#\\-][^\s#]*)*/gm) ?? [];
  const lists = paths.filter((path) => REQUIREMENTS.test(path)).map((path) => [path, linesOf(path)] as const);
  const optional = [...Object.entries({ ...project?.['optional-dependencies'], ...ofDevelopers }), ...lists];

  const imported = new Set([...used.matchAll(/^\s*(?:import|from) (\w+)/gm)].map(([, name = '']) => nameOf(name)));
  const settings = ['pyproject.toml', 'setup.cfg', 'pytest.ini', 'tox.ini'].map(read).join('\n');
  const usesCoverage = /addopts[^\]]*--cov/.test(settings);
  const usesWorkers = /addopts[^\]]*[\s"'=](-n|--numprocesses)/.test(settings);
  function isNeeded(group: string, name: string) {
    if (name === 'pytest-cov' || name === 'coverage') return usesCoverage;
    if (name === 'pytest-xdist') return usesWorkers;
    if (TOOL.test(name)) return false;
    return group === 'requirements.txt' || FOR_TESTS.test(group) || imported.has(name) || name.startsWith('pytest');
  }
  const wanted = optional.flatMap(([group, all]) => all.filter((each) => isNeeded(group, nameOf(each))));

  const hasHiddenDependencies =
    project?.dynamic.includes('dependencies') ||
    Object.keys(tool.poetry?.dependencies ?? {}).some((name) => name !== 'python') ||
    /install_requires\s*=(?!\s*\[\s*\])/.test(read('setup.py') + read('setup.cfg'));

  const own = needsInstalling(files) || hasHiddenDependencies ? ['-e', '.'] : (project?.dependencies ?? []);
  // Of two lists that name a package, the first holds: their versions may not agree.
  const byName = Map.groupBy([...own, ...wanted, ...tools], (each) => (each === '-e' ? each : nameOf(each)));
  return { arguments: [...byName.values()].map(([first = '']) => quoted(first)), usesCoverage, usesWorkers };
}
