import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { RunRecord } from '../../domain/record.ts';
import { PACKAGE_ROOT } from '../../platform/files.ts';
import { realSite } from './sites.ts';

/** Replaces the first `from` in a file, or the whole file with bytes in Base64. */
export type Edit = { path: string; from: string; to: string } | { path: string; base64: string };

export async function applyEdit(dir: string, edit: Edit) {
  const file = join(dir, edit.path);
  if ('base64' in edit) return writeFile(file, edit.base64, 'base64');
  const text = await readFile(file, 'utf8');
  if (!text.includes(edit.from)) throw new Error(`${edit.path} does not hold ${edit.from}`);
  await writeFile(file, text.replace(edit.from, edit.to));
}

export const SITE = 'landing-page';

const agentFor = (edits: Edit[]) => `import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
await (${applyEdit})('.', ${JSON.stringify(edits)}[process.env.PAWL_CANDIDATE - 1]);
`;

/**
 * Runs the real `pawl evolve` on a real site, with a builder that makes these edits, one a candidate. All that decides
 * a verdict is at its default. `seconds` is the whole command's time.
 */
export async function evolveWith(edits: Edit[]): Promise<RunRecord & { seconds: number }> {
  const { dir, page } = await realSite(SITE);
  const home = await mkdtemp(join(tmpdir(), 'pawl-bench-'));
  const config = {
    scope: { allow: ['index.html', 'css/**', 'js/**', 'assets/**'] },
    fitness: { lighthouse: { serve: '.', pages: [page] } },
    agents: { edits: { kind: 'command', run: 'node agent.mjs' } },
    roles: { builder: ['edits'] },
    parallel: 1,
  };
  try {
    await writeFile(join(dir, 'agent.mjs'), agentFor(edits));
    await writeFile(join(dir, 'pawl.yaml'), JSON.stringify(config));
    const git = execa({ cwd: dir, env: { GIT_CONFIG_GLOBAL: '/dev/null' } });
    await git`git init --quiet`;
    await git`git add --all --force`;
    await git`git -c user.name=bench -c user.email=bench@localhost commit --quiet --message Start`;
    const began = performance.now();
    const { stdout } = await execa({
      env: { PAWL_HOME: home, PAWL_OFFLINE: '1', TEMPORAL_ADDRESS: undefined },
      stderr: 'inherit',
    })`${process.execPath} ${join(PACKAGE_ROOT, 'cli', 'pawl.js')} evolve --repo ${dir} --iterations ${edits.length} --json`;
    const seconds = (performance.now() - began) / 1000;
    const record = RunRecord.parse(JSON.parse(stdout));
    // A candidate that never reached the browser would make pawl look fast and careful for nothing.
    const measured = record.candidates.filter(({ comparison }) => comparison?.samples);
    if (measured.length !== edits.length)
      throw new Error(`Only ${measured.length} of ${edits.length} candidates were measured.`);
    return { ...record, seconds };
  } finally {
    await Promise.all([dir, home].map((path) => rm(path, { recursive: true, force: true })));
  }
}

/** A change that alters the served bytes and nothing else, in the page, its styles or its script by turns. */
export function comment(number: number): Edit {
  const text = `Note ${number}`;
  if (number % 3 === 0) return { path: 'index.html', from: '</body>', to: `<!-- ${text} --></body>` };
  return { path: number % 3 === 1 ? 'css/styles.css' : 'js/scripts.js', from: '/*!', to: `/* ${text} *//*!` };
}
