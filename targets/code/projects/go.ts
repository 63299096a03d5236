import { posix } from 'node:path';
import { type Ecosystem, quoted } from './project.ts';

/** Each step has a new home, where Go would compile its standard library again. */
const GO = 'GOCACHE="$PWD/.go-cache" go';

export const go: Ecosystem = ({ paths, read }) => {
  if (!paths.includes('go.mod')) return undefined;
  const modules = paths.filter((path) => path.endsWith('/go.mod')).map((path) => path.slice(0, -'go.mod'.length));
  const tests = paths.filter(
    (path) =>
      path.endsWith('_test.go') &&
      !/(^|\/)(vendor|testdata|[._][^/]*)\//.test(path) &&
      !modules.some((folder) => path.startsWith(folder)),
  );
  const measuring = tests.filter((path) => /^func Benchmark\w*\(/m.test(read(path)));
  const packages = [...new Set(measuring.map((path) => quoted(`./${posix.dirname(path)}`.replace(/\/\.$/, ''))))];
  return {
    manifests: ['go.mod'],
    // What `setup` compiles is kept for every candidate.
    setup: `go mod download && ${GO} vet testing/iotest`,
    build: `${GO} test -run '^$' ./...`,
    checks: tests.length > 0 ? [`${GO} test -count=1 ./...`] : [],
    benchmark:
      packages.length > 0 ? { run: `${GO} test -run '^$' -bench . -benchtime 100ms ${packages.join(' ')}` } : undefined,
  };
};
