import { posix } from 'node:path';
import { z } from 'zod';
import { type Ecosystem, type Files, quoted } from './project.ts';
import { readToml } from './toml.ts';

const Manifest = z.object({
  bench: z
    .array(
      z.object({ name: z.string(), harness: z.boolean().catch(true), 'required-features': z.unknown().optional() }),
    )
    .catch([]),
});

/** By default Criterion takes eight seconds a case, and then draws plots. */
const QUICKLY = '--warm-up-time 0.1 --measurement-time 0.2 --sample-size 10 --nresamples 1001 --noplot';

/** The benchmarks of a package that bring their own harness. The built-in one needs a nightly compiler. */
function benchesOf(files: Files, manifest: string): string[] {
  const { bench } = Manifest.parse(readToml(files, manifest));
  return bench
    .filter((each) => !each.harness && !each['required-features'])
    .map(({ name }) => `--bench ${quoted(name)}`);
}

export const rust: Ecosystem = (files) => {
  const { paths, read } = files;
  if (!paths.includes('Cargo.toml')) return undefined;
  const isWorkspace = /^\[workspace\]/m.test(read('Cargo.toml'));
  const isMember = (path: string) =>
    path === 'Cargo.toml' ||
    (isWorkspace && posix.basename(path) === 'Cargo.toml' && !/^\[workspace\]/m.test(read(path)));
  const manifests = paths.filter(isMember);
  const options = isWorkspace ? '--offline --workspace' : '--offline';
  const measuring = manifests.filter((path) => benchesOf(files, path).length > 0);
  const withCriterion = measuring.filter((path) => read(path).includes('criterion'));
  const benches = (withCriterion.length > 0 ? withCriterion : measuring).flatMap((path) => benchesOf(files, path));
  const bench = `cargo bench ${options} ${[...new Set(benches)].join(' ')}`;
  const benchmark = withCriterion.length > 0 ? { run: `${bench} -- ${QUICKLY}` } : { run: bench, isUnreadable: true };
  return {
    manifests: [isWorkspace ? '**/Cargo.toml' : 'Cargo.toml'],
    setup: 'cargo fetch',
    build: benches.length > 0 ? `${bench} --no-run` : undefined,
    checks: [`cargo test ${options}`],
    benchmark: benches.length > 0 ? benchmark : undefined,
  };
};
