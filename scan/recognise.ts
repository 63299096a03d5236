import { ScanConfig } from '../config/scan.ts';
import { describeRead } from '../domain/proposals/describe.ts';
import type { Repository } from '../platform/git/repository.ts';
import { isSample } from './read/places.ts';
import { readRepository } from './read/repository.ts';
import { countRead } from './summary.ts';

/** The root of a program or a site, whose compose file and records are only a part of it. */
const PROGRAM = ['package.json', 'index.html', 'Cargo.toml', 'go.mod', 'pyproject.toml'];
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

/** For `init`: the config of a repository that is there to say what runs, and what was found in it. */
export async function recogniseKnowledge(repository: Repository) {
  const read = await readRepository(repository, ScanConfig.parse({}));
  const operated = read.services.filter(({ runs, project }) => runs === 'always' && !isSample(project.path));
  const stacks = new Set(operated.map(({ project }) => project.path)).size;
  const isProgram = PROGRAM.some((name) => read.files.paths.has(name));
  const isKnowledge = isProgram ? stacks >= FEWEST_STACKS_BESIDE_A_PROGRAM : stacks + read.records.length > 0;
  return isKnowledge ? { settings: SETTINGS, found: describeRead(countRead(read, 0)) } : undefined;
}
