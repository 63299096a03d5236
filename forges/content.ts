import { posix } from 'node:path';
import { nameOf, type Queued } from '../domain/proposals/queued.ts';
import type { PullRequestTexts } from '../domain/pull-request.ts';
import { PawlError } from '../domain/reasons.ts';
import type { RunRecord } from '../domain/record.ts';
import { clip, count, shortCommit } from '../domain/text.ts';
import { commitFile } from '../platform/git/commit-file.ts';
import { copyObjects } from '../platform/git/git.ts';
import type { Run } from '../platform/runs/run.ts';
import type { Clone } from './clone.ts';

/** What was approved, and the forge's branches as they are now. */
export interface Publication {
  run: Run;
  record: RunRecord & Required<Pick<RunRecord, 'approval'>>;
  texts: PullRequestTexts;
  clone: Clone;
  remote: string;
  /** The address under which the forge shows each commit's files. */
  files: string;
  branch: string;
  base: { name: string; tip: string };
  /** The tip of `branch`, if an earlier attempt or a person has pushed it. */
  pushed?: string;
}

interface Content {
  /** It is in the clone. */
  commit: string;
  body: string;
  /** Says how the base differs from the commit that the run began on. */
  moved?: string;
}

/** One commit on the base, which adds one Markdown file. */
export async function proposalContent(
  { run, record, texts, clone, base, pushed, files }: Publication,
  queued: Queued,
): Promise<Content> {
  const path = posix.join(run.repository.subdir, '.pawl', 'proposals', `${nameOf(queued)}.md`);
  if (await clone.git.resolve(`${base.tip}:${path}`))
    throw new PawlError('refused', `${base.name} already has ${path}, and pawl overwrites nothing.`);
  // With the same parent and time, a second attempt makes the very same commit, even if the base has moved since.
  const earlier = pushed && (await clone.git.resolve(`${pushed}^`));
  const parent = earlier && (await clone.distance(earlier, base.tip)) !== undefined ? earlier : base.tip;
  const date = `${Math.floor(Date.parse(record.approval.at ?? record.startedAt) / 1000)} +0000`;
  // The scanned commit may never have been pushed.
  const cited = (await clone.distance(run.start, parent)) === undefined ? parent : run.start;
  const folder = posix.join(cited, run.repository.subdir).split('/').map(encodeURIComponent).join('/');
  const body = texts.proposalDocument(queued, record, `${files}/${folder}/`);
  const commit = await commitFile(clone.git.with({ GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date }), {
    parent,
    path,
    content: `${body}\n`,
    message: `${clip(record.approval.title, 72)}\n\nThe approved pawl proposal ${record.id}.`,
  });
  const moved = `The base has moved: the citations are from ${shortCommit(run.start)}, and ${base.name} is at ${shortCommit(base.tip)}.`;
  return { commit, body, moved: base.tip === run.start ? undefined : moved };
}

/** The approved commits, as they are. On a base that lacks their start they would bring others along. */
export async function resultContent({
  run,
  record,
  texts,
  clone,
  remote,
  branch,
  base,
}: Publication): Promise<Content> {
  const { start, mirror, config, repository } = run;
  const commit = record.approval.subject;
  const ahead = await clone.distance(start, base.tip);
  if (ahead === undefined)
    throw new PawlError(
      'refused',
      `${base.name} on the forge lacks ${shortCommit(start)}, which the run began on, so a pull request would carry commits that nobody approved. Push that commit first, or name a branch that has it with publish.base.`,
    );
  await mirror.ensure(commit);
  await copyObjects(mirror.git, clone.git, [commit, `^${start}`]);
  if ((await clone.distance(commit, base.tip)) !== undefined)
    throw new PawlError('refused', `${base.name} already has the approved commits.`);
  const log = await clone.git.fields(['log', '-z', '--reverse', '--format=%H %s', `${start}..${commit}`]);
  const commits = log.map((entry) => ({
    commit: entry.slice(0, commit.length),
    summary: entry.slice(commit.length + 1),
  }));
  const { test, live } = config.fusion;
  const body = texts.resultBody(record, {
    commits,
    remote,
    branch,
    subdir: repository.subdir,
    configFile: config.judges.configFile,
    proof: [config.setup, config.build, ...config.checks, test, live].filter((line) => typeof line === 'string'),
  });
  const moved = `The base has moved: ${base.name} is ${count(ahead, 'commit')} past ${shortCommit(start)}, on which these changes were made and judged.`;
  return { commit, body: run.confinement.mask(body), moved: ahead > 0 ? moved : undefined };
}
