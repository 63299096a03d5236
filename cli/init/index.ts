import { writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { PawlError } from '../../domain/reasons.ts';
import { findRepository, type Repository } from '../../platform/git/repository.ts';
import { recogniseKnowledge } from '../../scan/recognise.ts';
import { createTargets } from '../../targets/index.ts';
import { print, printRow } from '../terminal.ts';
import { configFor } from './template.ts';

async function detect(repository: Repository, pages: string[] | undefined) {
  const all = await Promise.all(createTargets().map((target) => target.detect(repository, { pages })));
  for (const evidence of ['strong', 'weak', 'none']) {
    const found = all.find((each) => each?.evidence === evidence);
    if (found) return found;
  }
  throw new PawlError('bad-input', `pawl does not recognise the project in ${repository.project}.`);
}

const writeNew = (file: string, text: string) =>
  writeFile(file, text, { flag: 'wx' }).catch((error) => {
    throw error.code === 'EEXIST'
      ? new PawlError('bad-input', `${file} is already there, and is left as it is.`)
      : error;
  });

export async function init({ repo, page }: { repo: string; page?: string[] }) {
  const repository = await findRepository(resolve(repo));
  const file = join(repository.project, 'pawl.yaml');
  const knowledge = !page && (await recogniseKnowledge(repository));
  if (knowledge) {
    await writeNew(file, knowledge.settings);
    return print(`Wrote ${file}\nIt holds ${knowledge.found}.\nNext: \`pawl scan --queue\` proposes tasks.`);
  }
  const project = await detect(repository, page);
  await writeNew(file, configFor(project));
  print(`Wrote ${file}`);
  const { setup, build, checks, summary, next } = project;
  for (const [key, value] of Object.entries({ setup, build, checks: checks.join(', '), ...summary }))
    if (value) printRow(key, value);
  print(next);
}
