import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { PACKAGE_ROOT } from '../../activities/files.ts';
import { RunRecord } from '../../domain/record.ts';
import { realSite } from './sites.ts';

/** Replaces the first `from` in a file. An empty `from` puts `to` at the start. */
export interface Edit {
  path: string;
  from: string;
  to: string;
}

export async function applyEdit(dir: string, { path, from, to }: Edit) {
  const text = await readFile(join(dir, path), 'utf8');
  if (!text.includes(from)) throw new Error(`${path} does not hold ${from}`);
  await writeFile(join(dir, path), text.replace(from, to));
}

const agentFor = (edits: Edit[]) => `import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
await (${applyEdit})('.', ${JSON.stringify(edits)}[process.env.PAWL_CANDIDATE - 1]);
`;

/**
 * Runs the real `pawl evolve` on sb-admin-2, with a builder that makes these edits, one a candidate. All that decides
 * a verdict is at its default. The behaviour gate is off: it measures nothing.
 */
export async function evolveWith(edits: Edit[]): Promise<RunRecord> {
  const { dir, page } = await realSite('sb-admin-2');
  const home = await mkdtemp(join(tmpdir(), 'pawl-bench-'));
  const config = {
    scope: { allow: ['index.html', 'css/**', 'js/**'] },
    fitness: { lighthouse: { serve: '.', pages: [page] } },
    behaviour: { enabled: false },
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
    const { stdout } = await execa({
      env: { PAWL_HOME: home, PAWL_OFFLINE: '1', TEMPORAL_ADDRESS: undefined },
      stderr: 'inherit',
    })`${process.execPath} ${join(PACKAGE_ROOT, 'cli', 'pawl.js')} evolve --repo ${dir} --iterations ${edits.length} --json`;
    const record = RunRecord.parse(JSON.parse(stdout));
    // A candidate that never reached the browser would make pawl look fast and careful for nothing.
    const measured = record.candidates.filter(({ comparison }) => comparison?.samples);
    if (measured.length !== edits.length)
      throw new Error(`Only ${measured.length} of ${edits.length} candidates were measured.`);
    return record;
  } finally {
    await Promise.all([dir, home].map((path) => rm(path, { recursive: true, force: true })));
  }
}

/** A change that alters the served bytes and nothing else, in the page, its styles or its script by turns. */
export function comment(number: number): Edit {
  const text = `Note ${number}`;
  if (number % 3 === 0) return { path: 'index.html', from: '</body>', to: `<!-- ${text} --></body>` };
  return { path: number % 3 === 1 ? 'css/sb-admin-2.min.css' : 'js/sb-admin-2.min.js', from: '', to: `/* ${text} */` };
}
