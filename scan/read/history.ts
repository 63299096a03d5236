import { PawlError } from '../../domain/reasons.ts';
import { complaint } from '../../platform/git/failures.ts';
import { gitIn } from '../../platform/git/git.ts';
import type { Repository } from '../../platform/git/repository.ts';

const MOST_COMMITS = 10_000;
const DECLARING = [
  '*compose*.y*ml*',
  '*.container*',
  '*release.y*ml',
  '*/deployment.y*ml',
  '*/Chart.yaml',
  '*/ks.yaml',
];

/** What git knows beyond the files of HEAD. */
export interface History {
  lastChanged(path: string): Promise<number | undefined>;
  /** The files that declared services, and that some commit deleted. */
  deletedDeclarations(): Promise<string[]>;
  /** Those of the paths that git is told to keep out of commits. */
  ignored(paths: string[]): Promise<Set<string>>;
}

export function historyOf({ project, head }: Repository, notice: (message: string) => void): History {
  const git = gitIn(project);
  const log = (options: string[], paths: string[]) =>
    git.text(['log', '--relative', ...options, head, '--', ...paths]).catch((error) => {
      const isPartial =
        error instanceof PawlError ? error.code === 'unsupported-repository' : /unable to read/.test(complaint(error));
      if (!isPartial) throw error;
      notice('This clone lacks the trees of its history, so removed stacks and undated records were not judged.');
      return '';
    });
  const deletions = [`-${MOST_COMMITS}`, '--format=', '--name-only', '--no-renames', '--diff-filter=D'];
  let deleted: Promise<string[]> | undefined;
  return {
    lastChanged: async (path) => Number(await log(['-1', '--format=%ct'], [`:(literal)${path}`])) * 1000 || undefined,
    deletedDeclarations() {
      deleted ??= log(deletions, DECLARING).then((names) => names.split('\n').filter(Boolean));
      return deleted;
    },
    async ignored(paths) {
      const input = paths.map((path) => `./${path}\0`).join('');
      const found = input && (await git.ask(['check-ignore', '-z', '--stdin'], { input }));
      return new Set(found?.split('\0').map((path) => path.slice('./'.length)));
    },
  };
}
