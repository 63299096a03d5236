import { hash } from 'node:crypto';
import { basename } from 'node:path';

import type { ScanConfig } from '../config/scan.ts';
import type { Notice } from '../domain/events.ts';
import { distinct } from '../domain/lists.ts';
import type { ObservedFile } from '../domain/proposals/input.ts';
import type { Finding, Proposal, ScanResult } from '../domain/proposals/proposal.ts';
import { maskSecrets } from '../domain/secrets.ts';
import { clip } from '../domain/text.ts';
import type { Repository } from '../platform/git/repository.ts';
import type { Store } from '../platform/store/store.ts';
import { readCompose } from './readers/compose/index.ts';
import { readRecords } from './decisions/record.ts';
import type { Knowledge } from './detector.ts';
import { observe } from './drift/observe.ts';
import { snapshotOf } from './drift/snapshot.ts';
import { DETECTORS } from './index.ts';
import { propose, type SourcedFinding } from './propose.ts';
import { openCommit } from './read/commit.ts';
import { MARKDOWN, readDocs } from './read/docs.ts';
import { matcher } from './read/files.ts';

const CONFIGURATION = /\.ya?ml$|(^|[/.])env$|(^|\/)\.env\.(?!example|sample|template)[^/]+$/i;
/** Other people's files, files that are wrong on purpose, and pawl's own, which quote wrong lines. */
const ALWAYS_IGNORED = ['node_modules', 'vendor', 'third_party', 'fixtures', '__fixtures__', 'testdata', '.pawl'].map(
  (name) => `**/${name}`,
);
const MOST_NOTICES = 20;
const MOST_UNREADABLE = 500;

export interface ScanJob {
  repository: Repository;
  config: ScanConfig;
  store: Store;
  /** The store's key for this run's snapshots. */
  snapshots: string;
  observed?: ObservedFile[];
  /** Findings from a model or another tool, by their source. */
  offered?: Record<string, Finding[]>;
  rejected?: Pick<Proposal, 'id' | 'fingerprint'>[];
  now?: number;
  signal?: AbortSignal;
}

const bounded = (code: Notice['code'], messages: string[]): Notice[] =>
  [
    ...messages.slice(0, MOST_NOTICES),
    ...(messages.length > MOST_NOTICES ? [`And ${messages.length - MOST_NOTICES} more like these.`] : []),
  ].map((message) => ({ code, message: clip(maskSecrets(message), 500) }));

async function takeSnapshots({ observed = [], config, repository, store, snapshots, signal }: ScanJob) {
  const observations = await observe(observed, config, repository.project, signal);
  return Promise.all(
    observations.map(async (observation) => {
      const key = `${snapshots}/${observation.host}.txt`;
      const snapshot = snapshotOf(observation, store.locate(key));
      await store.put(key, snapshot.text);
      return snapshot;
    }),
  );
}

/** Reads HEAD and the hosts, asks every detector, and proposes. It writes only snapshots, to the store. */
export async function scan(job: ScanJob): Promise<{ result: ScanResult; notices: Notice[] }> {
  const { repository, config, offered = {}, now = Date.now() } = job;
  const [{ files, load, history, submodules }, snapshots] = await Promise.all([
    openCommit(repository),
    takeSnapshots(job),
  ]);
  const ignored = matcher([...ALWAYS_IGNORED, ...config.ignore]);
  await load((path) => path === config.facts || ((MARKDOWN.test(path) || CONFIGURATION.test(path)) && !ignored(path)));
  files.unreadable.push(
    ...submodules
      .filter((path) => !ignored(path))
      .map((path) => ({ path, reason: 'it is a submodule; scan it by itself' })),
  );

  const docs = await readDocs(files, job.signal);
  const notices = new Set<string>();
  const sources = new Set([...DETECTORS.map(({ name }) => name), ...Object.keys(offered)]);
  const knowledge: Knowledge = {
    config,
    now,
    files,
    docs,
    records: readRecords(docs, files, config.records),
    services: readCompose(files, basename(repository.project)),
    snapshots,
    history,
    notice: (message) => notices.add(message),
    answered: (source) => sources.add(source),
  };

  let findings: SourcedFinding[] = Object.entries(offered).flatMap(([source, all]) =>
    all.map((each) => ({ ...each, source })),
  );
  const citedPaths = new Set(findings.flatMap(({ citations }) => citations.map(({ path }) => path)));
  for (const { name, detect } of DETECTORS) {
    findings = findings.concat((await detect(knowledge)).map((finding) => ({ source: name, ...finding })));
  }
  await load((path) => citedPaths.has(path));

  const stored = new Map(snapshots.map(({ host, text }) => [host, text.split('\n')]));
  const { blocked, ...proposed } = propose(
    findings,
    {
      project: repository.project,
      lineAt: ({ path, line, snapshot }) =>
        (snapshot ? stored.get(snapshot) : files.texts.get(path)?.lines)?.[line - 1],
      digest: (text) => hash('sha256', text),
    },
    job.rejected,
  );
  const unreadable = distinct(files.unreadable, ({ path }) => path).map(({ path, reason }) => ({
    path,
    reason: clip(maskSecrets(reason), 300),
  }));
  if (unreadable.length > MOST_UNREADABLE)
    notices.add(`${unreadable.length} files could not be read; ${MOST_UNREADABLE} are listed.`);
  return {
    result: {
      ...proposed,
      commit: repository.head,
      blocked: blocked.length,
      sources: [...sources].sort(),
      unreadable: unreadable.slice(0, MOST_UNREADABLE),
      read: {
        documents: docs.length,
        records: knowledge.records.length,
        services: new Set(knowledge.services.map(({ label }) => label)).size,
        hosts: snapshots.length,
      },
    },
    notices: [
      ...bounded('notice', [...notices]),
      ...bounded(
        'dropped',
        blocked.map(({ finding, why }) => `A finding of ${finding.source} on ${finding.subject} is blocked: ${why}.`),
      ),
    ],
  };
}
