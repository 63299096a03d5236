import { ScanConfig } from '../config/scan.ts';
import { describeRead } from '../domain/proposals/describe.ts';
import { gitIn } from '../platform/git/git.ts';
import type { Repository } from '../platform/git/repository.ts';
import { isSample } from './read/places.ts';
import { readRepository } from './read/repository.ts';
import type { Service } from './readers/reader.ts';
import { countRead } from './summary.ts';

/** The root of a program or a site, whose compose file and records are only a part of it. */
const PROGRAM = ['package.json', 'index.html', '*/index.html', 'Cargo.toml', 'go.mod', 'setup.py', 'Gemfile', 'hugo.*'];
const FEWEST_STACKS_BESIDE_A_PROGRAM = 4;

const SETTINGS = `# \`pawl scan\` reads the docs, the decision records and the declared services at HEAD. Every key is optional.
scan:
  # Files to leave out.
  ignore: []
  # How long a record may stay proposed, and an approved task undone.
  openFor: 180d
  remindAfter: 30d
  # Hosts to ask what really runs, and the stacks that belong on each.
  # hosts:
  #   nas: { ssh: admin@nas, stacks: [stacks/media] }
  # Subjects that are never proposed. \`pawl reject ID --mute\` prints the lines.
  # mute:
  #   documentation: [whoami]
`;

function stacksIn({ services }: { services: Service[] }): number {
  const operated = services.filter(({ runs, project }) => runs === 'always' && !isSample(project.path));
  return new Set(operated.map(({ project }) => project.path)).size;
}

/** For `init`: the config of a repository that is there to say what runs, and what was found in it. */
export async function recogniseKnowledge(repository: Repository) {
  const isProgram = Boolean(
    await gitIn(repository.project).text(['ls-files', '--', ...PROGRAM.map((glob) => `:(glob)${glob}`)]),
  );
  const read = (ignore: string[]) => readRepository(repository, ScanConfig.parse({ ignore }));
  // The docs take the time, and do not bear on this.
  if (isProgram && stacksIn(await read(['**/*.md'])) < FEWEST_STACKS_BESIDE_A_PROGRAM) return undefined;
  const all = await read([]);
  const isKnowledge = stacksIn(all) + all.records.length > 0;
  return isKnowledge ? { settings: SETTINGS, found: describeRead(countRead(all, 0)) } : undefined;
}
