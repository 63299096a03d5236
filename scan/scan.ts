import { hash } from 'node:crypto';
import type { ScanConfig } from '../config/scan.ts';
import type { Notice } from '../domain/events.ts';
import { distinct } from '../domain/lists.ts';
import type { ObservedFile } from '../domain/proposals/input.ts';
import type { Finding, ScanResult } from '../domain/proposals/proposal.ts';
import { maskSecrets } from '../domain/secrets.ts';
import { clip } from '../domain/text.ts';
import type { Repository } from '../platform/git/repository.ts';
import type { Store } from '../platform/store/store.ts';
import type { Knowledge } from './detector.ts';
import { observe } from './drift/observe.ts';
import { snapshotOf } from './drift/snapshot.ts';
import type { Earlier } from './earlier.ts';
import { DETECTORS } from './index.ts';
import type { SourcedFinding } from './merge.ts';
import { ABSENCE, presenceIn } from './presence.ts';
import { propose } from './propose.ts';
import { matcher } from './read/files.ts';
import { historyOf } from './read/history.ts';
import { readRepository } from './read/repository.ts';
import { skippedIn } from './readers/skipped.ts';
import { countRead } from './summary.ts';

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
  earlier?: Earlier;
  now?: number;
  signal?: AbortSignal;
}

const bounded = (code: Notice['code'], messages: string[]): Notice[] =>
  [
    ...messages.slice(0, MOST_NOTICES),
    ...(messages.length > MOST_NOTICES ? [`And ${messages.length - MOST_NOTICES} more like these.`] : []),
  ].map((message) => ({ code, message: clip(maskSecrets(message), 500) }));

/** A glob that matches nothing is most likely misspelt. */
const idleGlobs = (config: ScanConfig, paths: string[]) =>
  (['ignore', 'records'] as const).flatMap((key) =>
    config[key]
      .filter((glob) => !paths.some(matcher([glob])))
      .map(
        (glob) =>
          `scan.${key} has "${glob}", which matches no file. A glob starts in the project's folder; write **/NAME for any depth.`,
      ),
  );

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
  const [{ load, filePaths, ...read }, snapshots] = await Promise.all([
    readRepository(repository, config, job.signal),
    takeSnapshots(job),
  ]);
  const { files } = read;
  const notices = new Set(idleGlobs(config, filePaths));
  const notice = (message: string) => void notices.add(message);
  const history = historyOf(repository, notice);
  const presence = presenceIn({ ...read, filePaths, history });
  const sources = new Set([...DETECTORS.map(({ name }) => name), ...Object.keys(offered)]);
  if (!presence.unseen) sources.add(ABSENCE);
  else if (read.services.length > 0)
    notice(
      `${presence.unseen} was not read and may declare anything, so no service is called gone. If it declares none, add it to scan.ignore.`,
    );
  const answered = (source: string) => void sources.add(source);
  const knowledge: Knowledge = { ...read, config, now, snapshots, history, presence, notice, answered };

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
    job.earlier,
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
      skipped: skippedIn(read.texts),
      read: countRead(read, snapshots.length),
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
