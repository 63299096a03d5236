import { globSync } from 'node:fs';
import { basename, join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { PACKAGE_ROOT } from '../../platform/files.ts';
import { folder } from '../support/files.ts';
import { git } from '../support/pawl.ts';
import { standingPawl } from '../support/standing.ts';
import { blocksOf } from './pages.ts';

/** Where each guide ends: in which repository, on which branch, and what that branch adds. */
const ENDINGS = {
  site: { repo: 'pawl-site', branch: 'pawl/faster-site', added: /^\+.*\.webp/m },
  library: { repo: 'pawl-library', branch: 'pawl/faster-library', added: /^\+.*Map\.groupBy/m },
  'hard-change': { repo: 'pawl-fusion', branch: 'pawl/accents', added: /^\+.*normalize\('NFD'\)/m },
  homelab: { repo: 'pawl-homelab', branch: 'pawl/tasks', added: /^\+.*grafana:11\.6\.0/m },
};

const pawl = standingPawl();

/** The one line that is added to a guide: with the defaults, the machine's load could decide a site's verdict. */
const ALLOW_FOR_LOAD = `node -p "require('${join(PACKAGE_ROOT, 'test/support/busy.ts')}').allowForLoad('pawl.yaml')"\n`;

/** A newcomer's shell, in which `pawl` is found only after `npm link`. */
function newcomer() {
  const prefix = folder();
  const HOME = folder({
    '.gitconfig': '[user]\nname = Test\nemail = test@example.invalid\n',
    '.npmrc': `prefix=${prefix}\noffline=true\nupdate-notifier=false\n`,
  });
  return { ...pawl.env, HOME, PATH: `${join(prefix, 'bin')}:${pawl.env.PATH}` };
}

test.for(globSync('docs/guides/*.md', { cwd: PACKAGE_ROOT }))(
  '%s leads to a branch, as it is written',
  async (page) => {
    const { repo, branch, added } = ENDINGS[basename(page, '.md')];
    const written = blocksOf('sh', [page])
      .map(({ text }) => text)
      .join('');
    const script = page.endsWith('/site.md') ? written.replace(/^(?=pawl evolve)/m, ALLOW_FOR_LOAD) : written;
    const env = newcomer();
    await execa('sh', ['-ec', script], { cwd: PACKAGE_ROOT, env, extendEnv: false, stdin: 'ignore' });
    expect(git(join(env.HOME, repo), 'diff', 'HEAD', branch)).toMatch(added);
  },
);
