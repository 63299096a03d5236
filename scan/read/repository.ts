import { basename } from 'node:path';
import type { ScanConfig } from '../../config/scan.ts';
import type { Repository } from '../../platform/git/repository.ts';
import { readRecords } from '../decisions/record.ts';
import { READERS, readServices } from '../readers/index.ts';
import { SKIMMED } from '../readers/skipped.ts';
import { openCommit } from './commit.ts';
import { MARKDOWN, readDocs } from './docs.ts';
import { matcher } from './files.ts';
import { isTestData } from './places.ts';

/** Other people's files, files that are wrong on purpose, and pawl's own, which quote wrong lines. */
const ALWAYS_IGNORED = ['node_modules', 'vendor', 'third_party', 'fixtures', '__fixtures__', 'testdata', '.pawl'].map(
  (name) => `**/${name}`,
);

/** The docs, records and services of HEAD. */
export async function readRepository(repository: Repository, config: ScanConfig, signal?: AbortSignal) {
  const { files, load, skim, submodules, ...commit } = await openCommit(repository);
  const ignored = matcher([...ALWAYS_IGNORED, ...config.ignore]);
  const isRecord = matcher(config.records);
  const isWanted = (path: string) =>
    MARKDOWN.test(path) ? !isTestData(path) || isRecord(path) : READERS.some(({ wants }) => wants(path));
  await load((path) => path === config.facts || (isWanted(path) && !ignored(path)));
  const failed = new Set(files.unreadable.map(({ path }) => path).filter((path) => !MARKDOWN.test(path)));
  const skimmed = await skim((path) => (SKIMMED.test(path) || failed.has(path)) && !ignored(path) && !isTestData(path));
  for (const path of submodules.filter((each) => !ignored(each)))
    files.unreadable.push({ path, reason: 'it is a submodule; scan it by itself' });

  const docs = await readDocs(files, signal);
  const records = readRecords(docs, files, config.records);
  const services = readServices(files, basename(repository.project));
  files.unreadable = files.unreadable.filter(({ path }) => !isTestData(path));
  const texts = new Map([...skimmed, ...[...files.texts].map(([path, { text }]) => [path, text] as const)]);
  return { ...commit, files, load, docs, records, services, texts };
}
