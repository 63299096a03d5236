import { posix } from 'node:path';
import { argument, BENCHMARK_PATH, type Benchmark, type Ecosystem, type Files } from './project.ts';
import { packagesFor } from './python-packages.ts';

const MANIFESTS = ['pyproject.toml', 'setup.py', 'setup.cfg', 'requirements.txt'];
const TEST = /(^|\/)(test_[^/]*|[^/]*_test)\.py$/;
const USES_FIXTURE = /^\s*(?:async )?def \w+\([^)]*\bbenchmark\b[^)]*\)/m;
const MEASURES = /\b(timeit|perf_counter|process_time|monotonic|time\.time)\b/;
const PRINTS_RESULTS = /METRIC |print\(\s*json\.dumps\(/;

function findScripts({ paths, read }: Files, python: string): Benchmark | undefined {
  const scripts = paths.filter(
    (path) => path.endsWith('.py') && BENCHMARK_PATH.test(path) && MEASURES.test(read(path)),
  );
  const readable = scripts.filter((path) => PRINTS_RESULTS.test(read(path)));
  const run = (readable.length > 0 ? readable : scripts).map((path) => `${python} ${argument(path)}`).join(' && ');
  return run ? { run, isUnreadable: readable.length === 0 } : undefined;
}

export const python: Ecosystem = (files) => {
  const { paths, read } = files;
  const sources = paths.filter((path) => path.endsWith('.py'));
  const manifests = MANIFESTS.filter((path) => paths.includes(path));
  const tests = sources.filter((path) => TEST.test(path) || /^tests?\.py$/.test(path));
  if (manifests.length === 0 && tests.length === 0) return undefined;

  const judging = sources.filter(
    (path) => tests.includes(path) || BENCHMARK_PATH.test(path) || path.endsWith('conftest.py'),
  );
  const measuring = judging.filter((path) => !path.endsWith('conftest.py') && USES_FIXTURE.test(read(path)));
  const tools = [tests.length + measuring.length > 0 ? 'pytest' : [], measuring.length > 0 ? 'pytest-benchmark' : []];
  const packages = packagesFor(files, judging.map(read).join('\n'), tools.flat());

  const source = sources.some((path) => path.startsWith('src/')) ? '$PWD/src:$PWD' : '$PWD';
  const run = `PYTHONPATH="${source}:$PYTHONPATH" .venv/bin/python`;
  // A file that the benchmark names is protected whole, and one of tests should stay open to new tests.
  const places = new Set(measuring.map((path) => argument(TEST.test(path) ? posix.dirname(path) : path)));
  const options = [
    '--benchmark-only --benchmark-enable --benchmark-max-time=0.15',
    ...(packages.usesCoverage ? ['--no-cov'] : []),
    ...(packages.usesWorkers ? ['-n 0'] : []),
  ].join(' ');
  // pytest finds these only when it is told to.
  const unusual = tests.some((path) => TEST.test(path)) ? [] : tests;
  const check = [`${run} -m pytest`, ...unusual, ...(measuring.length > 0 ? ['--benchmark-disable'] : [])].join(' ');
  const install = packages.arguments.length > 0 ? ` && .venv/bin/pip install ${packages.arguments.join(' ')}` : '';
  return {
    manifests,
    // What the machine already has is not downloaded again.
    setup: `python3 -m venv --system-site-packages .venv${install}`,
    checks: tests.length > 0 ? [check] : [],
    benchmark:
      places.size > 0 ? { run: `${run} -m pytest ${[...places].join(' ')} ${options}` } : findScripts(files, run),
  };
};
