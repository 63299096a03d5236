import { createConfinement } from '../../activities/confinement/index.ts';
import { ConfinementConfig } from '../../config/confinement.ts';
import { FitnessConfig } from '../../config/fitness.ts';
import { folder } from '../support/files.ts';

export const html = (body, head = '') =>
  `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Page</title>${head}<body>${body}</body></html>`;

export function checkoutOf(files, commit = 'candidate') {
  const root = folder(files);
  return { commit, root, dir: root, readable: [] };
}

/** The parts of a run that serving and sampling use. `committed` is the starting commit's content. */
export function runWith(lighthouse, { committed = {}, changed = [], secrets = [], ...keys } = {}) {
  const config = { fitness: FitnessConfig.parse({ lighthouse }), confinement: ConfinementConfig.parse({}), ...keys };
  return {
    config,
    start: 'start',
    confinement: createConfinement({ config: config.confinement, hidden: [], secrets, tempRoot: folder() }),
    readFile: async (commit, path) =>
      commit === 'start' && committed[path] ? Buffer.from(committed[path]) : undefined,
    changedPaths: async (_from, to) => (to === 'start' ? [] : changed),
  };
}
