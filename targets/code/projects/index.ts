import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { gitIn } from '../../../platform/git/git.ts';
import type { Repository } from '../../../platform/git/repository.ts';
import type { Detected } from '../../../platform/plugins/target.ts';
import { go } from './go.ts';
import { node } from './node.ts';
import type { Benchmark, Ecosystem, Files, Library } from './project.ts';
import { python } from './python.ts';
import { rust } from './rust.ts';

/** Of a project in several languages, the first with a benchmark is taken. Many have a `package.json` for their tools. */
const ECOSYSTEMS: Ecosystem[] = [go, rust, python, node];

/** A larger file is data, or generated. */
const MOST_BYTES = 1e6;

async function filesOf(repository: Repository): Promise<Files> {
  const { project } = repository;
  const paths = await gitIn(project).fields(['ls-files', '-z']);
  function read(path: string) {
    const stats = statSync(join(project, path), { throwIfNoEntry: false });
    if (!stats?.isFile() || stats.size > MOST_BYTES) return '';
    return new TextDecoder().decode(readFileSync(join(project, path))).replaceAll('\r\n', '\n');
  }
  return { repository, paths, read };
}

const NO_BENCHMARK = {
  evidence: 'none',
  fitness: '  # command: { run: node bench.js }\n  # lighthouse: { serve: dist, pages: ["/"] }',
  summary: {},
  next: 'No site or benchmark was found. Say under `fitness` what to measure, then run `pawl baseline`.',
} as const;

function measuring({ run, isUnreadable }: Benchmark) {
  const format = isUnreadable
    ? '\n    format: none # It prints nothing that pawl reads, so its wall time is the goal.'
    : '';
  return {
    evidence: 'strong',
    fitness: `  command:\n    run: ${JSON.stringify(run)}${format}`,
    summary: { benchmark: run },
    next: 'Next: `pawl baseline` measures the library, and `pawl evolve` improves it.',
  } as const;
}

export async function detectLibrary(repository: Repository): Promise<Detected> {
  const files = await filesOf(repository);
  const all = ECOSYSTEMS.flatMap((detect) => detect(files) ?? []);
  const nothing: Library = { manifests: [], checks: [] };
  const { benchmark, ...library } =
    all.find((each) => each.benchmark) ?? all.find(({ checks }) => checks.length) ?? all[0] ?? nothing;
  return { ...library, builder: 'agent', ...(benchmark ? measuring(benchmark) : NO_BENCHMARK) };
}
