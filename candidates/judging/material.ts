import { isUtf8 } from 'node:buffer';
import { labelAt, withoutAuthors, withoutPadding } from '../../domain/fusion/blind.ts';
import { familyOf } from '../../domain/quorum/models.ts';
import type { RunCommits, RunConfig, RunSandbox } from '../../platform/runs/run.ts';
import { filesAt } from './files.ts';

/** Together about 80,000 tokens. */
const MOST_PATCH = 240_000;
const MOST_CONTEXT = 80_000;
const MOST_FILES = 200;

/** A change between two commits. The first commit of a repository has no base. */
export interface Span {
  base?: string;
  commit: string;
}

async function diffTree(run: RunCommits, { base, commit }: Span, ...options: string[]): Promise<string> {
  await run.mirror.ensure(commit, ...(base ? [base] : []));
  const { subdir } = run.repository;
  const within = subdir === '.' ? [] : [`--relative=${subdir}/`];
  return run.mirror.git.text(['diff-tree', '-r', '--no-commit-id', ...within, ...options, base ?? '--root', commit]);
}

/** The files that a change adds or edits. */
export const writtenPaths = async (run: RunCommits, span: Span) =>
  (await diffTree(run, span, '-z', '--name-only', '--diff-filter=d')).split('\0').filter(Boolean);

export const patchOf = async (run: RunCommits & RunSandbox, span: Span) =>
  run.confinement.maskCredentials(await diffTree(run, span, '-p', '-U8')).replace(/^index .*\n/gm, '');

const cut = (patch: string, most: number) =>
  patch.length <= most ? patch : `${patch.slice(0, most).toWellFormed()}\n[The rest is too long to show.]`;

/** Drafts as a judge or a writer sees them. `whole` is false if one had to be cut. */
export async function showDrafts(run: RunConfig & RunCommits & RunSandbox, spans: Span[], { unpadded = false } = {}) {
  const { agents, fusion } = run.config;
  const drafters = Object.entries(agents).filter(([name]) => fusion.rungs.some(({ panel }) => panel.includes(name)));
  const names = drafters.flatMap(([name, agent]) => [
    name,
    familyOf(agent),
    'model' in agent ? agent.model : undefined,
    agent.kind === 'codex' || agent.kind === 'claude' ? agent.kind : undefined,
  ]);
  const patches = await Promise.all(spans.map((span) => patchOf(run, span)));
  const blind = patches.map((patch) =>
    withoutAuthors(
      unpadded ? withoutPadding(patch) : patch,
      names.filter((name) => name !== undefined),
    ),
  );
  const most = MOST_PATCH / spans.length;
  return {
    drafts: blind.map((patch, place) => ({ label: labelAt(place), patch: cut(patch, most) })),
    whole: blind.every((patch) => patch.length <= most),
  };
}

/** A patch, and as many of its files as fit, with line numbers, for a model that has no tools to look at them. */
export async function showChange(run: RunCommits & RunSandbox, span: Span) {
  const patch = await patchOf(run, span);
  const parts = [`<patch>\n${cut(patch, MOST_PATCH)}\n</patch>`];
  let room = MOST_CONTEXT;
  const paths = (await writtenPaths(run, span)).slice(0, MOST_FILES);
  for await (const { path, bytes } of filesAt(run, span.commit, paths, MOST_CONTEXT)) {
    if (bytes.length > room || !isUtf8(bytes)) continue;
    const numbered = bytes
      .toString()
      .split('\n')
      .map((line, index) => `${index + 1}: ${line}`)
      .join('\n');
    parts.push(
      `<file path=${JSON.stringify(path)} state="after the change">\n${run.confinement.maskCredentials(numbered)}\n</file>`,
    );
    room -= numbered.length;
  }
  return { text: parts.join('\n\n'), whole: patch.length <= MOST_PATCH };
}
