import { isUtf8 } from 'node:buffer';
import { readFile, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { PawlError } from '../../domain/reasons.ts';
import { unlessMissing } from '../../platform/files.ts';
import type { AgentCall } from '../../platform/plugins/agent.ts';
import { scopeMatcher } from '../../platform/protected.ts';
import { isPlain } from './edits.ts';

/** About 50,000 tokens. */
const MOST_BYTES = 200_000;
const MOST_FILES = 2000;
const MOST_NAMES = 300;

/** Tracked files only: an ignored one that was copied in for the build must reach no prompt. */
async function trackedFiles({ run, checkout, signal }: AgentCall): Promise<string[]> {
  const command = ['git', 'ls-files', '-z'];
  const step = await run.confinement.run({
    kind: 'check',
    command,
    checkout,
    readOnly: true,
    parsed: true,
    timeoutMs: 60_000,
    signal,
  });
  if (step.exitCode !== 0) throw new PawlError('internal', `git could not list the checkout: ${step.stderr}`);
  return step.stdout.split('\0').filter(Boolean);
}

/** The project, for a model that cannot look at it: the files that the prompt names, those in scope, the rest. */
export async function describeProject(call: AgentCall): Promise<string> {
  const { dir } = call.checkout;
  const tracked = await trackedFiles(call);
  const inScope = scopeMatcher(call.run.config);
  function rank(path: string) {
    if (call.prompt.includes(basename(path))) return 0;
    return inScope(path) ? 1 : 2;
  }
  const ranked = tracked.map((path) => ({ path, rank: rank(path) })).sort((a, b) => a.rank - b.rank);
  const files = await Promise.all(
    ranked.slice(0, MOST_FILES).map(async (file) => {
      const entry = (await isPlain(dir, file.path)) ? await unlessMissing(stat(join(dir, file.path))) : undefined;
      return { ...file, size: entry?.size ?? Number.MAX_SAFE_INTEGER };
    }),
  );

  const shown: string[] = [];
  const unshown: string[] = [];
  let room = MOST_BYTES;
  for (const { path, size } of files.sort((a, b) => a.rank - b.rank || a.size - b.size)) {
    const bytes = size <= room ? await readFile(join(dir, path)) : undefined;
    if (bytes && isUtf8(bytes) && !bytes.includes(0)) {
      shown.push(`<file path=${JSON.stringify(path)}>\n${bytes}</file>`);
      room -= size + path.length;
    } else unshown.push(path);
  }
  const rest = tracked.length - shown.length;
  const others =
    rest > 0 ? [`${rest} files are not shown, among them: ${JSON.stringify(unshown.slice(0, MOST_NAMES))}`] : [];
  return ["The project's files:", ...shown, ...others].join('\n\n');
}
