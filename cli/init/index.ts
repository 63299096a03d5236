import { writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { PawlError } from '../../domain/reasons.ts';
import { findRepository } from '../../platform/git/repository.ts';
import { print, printRow } from '../terminal.ts';
import { inspectProject } from './project.ts';
import { configFor } from './template.ts';

export async function init({ repo, page }: { repo: string; page?: string[] }) {
  const repository = await findRepository(resolve(repo));
  const found = inspectProject(repository);
  const project = { ...found, pages: page ?? found.pages };
  const file = join(repository.project, 'pawl.yaml');
  await writeFile(file, configFor(project), { flag: 'wx' }).catch((error) => {
    throw error.code === 'EEXIST'
      ? new PawlError('bad-input', `${file} is already there, and is left as it is.`)
      : error;
  });
  print(`Wrote ${file}`);
  const { setup, build, checks, site, pages } = project;
  for (const [key, value] of Object.entries({
    setup,
    build,
    checks: checks.join(', '),
    ...site,
    pages: site && pages.join(', '),
  }))
    if (value) printRow(key, value);
  print(
    site
      ? 'Next: `pawl baseline` measures the site, and `pawl evolve` improves it.'
      : 'No site was found. Say under `fitness` what to measure, then run `pawl baseline`.',
  );
}
