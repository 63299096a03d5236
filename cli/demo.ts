import { cp, mkdir, mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { pawlHome } from '../config/home.ts';
import { PACKAGE_ROOT } from '../platform/files.ts';
import { gitIn, WITHOUT_USER_CONFIG } from '../platform/git/git.ts';
import { runWorkflow } from './runs.ts';
import { print } from './terminal.ts';

/** Evolves a copy of the example site, in a repository of its own that stays for the approval. */
export async function demo({ json, iterations }: { json?: boolean; iterations: number }) {
  const demos = join(pawlHome(), 'demos');
  await mkdir(demos, { recursive: true, mode: 0o700 });
  const repo = await mkdtemp(join(demos, 'site-'));
  await cp(join(PACKAGE_ROOT, 'examples', 'site'), repo, { recursive: true });
  const git = gitIn(repo, WITHOUT_USER_CONFIG);
  await git.text(['init', '--initial-branch=main']);
  await git.text(['add', '--all']);
  await git.text(['commit', '--message=Add the example site']);
  print(`The example site is in ${repo}`, json ? process.stderr : process.stdout);
  await runWorkflow('evolve', { repo, json }, { needs: ['fitness', 'builder'], input: { iterations } });
}
