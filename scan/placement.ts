import { posix } from 'node:path';
import type { Knowledge } from './detector.ts';
import { foldersAbove, matcher } from './read/files.ts';
import type { Service } from './readers/reader.ts';

const { basename, dirname } = posix;
const HOSTS_FOLDER = /^(hosts|servers|nodes|machines)$/i;

/**
 * The host, in lower case, that a service belongs on, if the repository says: by `x-host`, by the config, or by its
 * folder. Folders stand for hosts in `hosts/`, and beside a folder that has an observed host's name.
 */
export function placement({ config, services, snapshots }: Knowledge): (service: Service) => string | undefined {
  const configured = Object.entries(config.hosts).map(([name, { stacks }]) => ({ name, has: matcher(stacks) }));
  const observed = new Set(snapshots.map(({ host }) => host));
  const parents = new Set(
    services
      .flatMap(({ project }) => foldersAbove(project.path))
      .filter((folder) => observed.has(basename(folder).toLowerCase()))
      .map(dirname),
  );
  const isHost = (folder: string) =>
    folder !== '.' && (parents.has(dirname(folder)) || HOSTS_FOLDER.test(basename(dirname(folder))));
  const homeOf = ({ host, project, citation }: Service) => {
    const folder = foldersAbove(project.path).findLast(isHost);
    const listed = configured.find(({ has }) => has(project.path) || has(citation.path));
    return (host?.value ?? listed?.name ?? (folder && basename(folder)))?.toLowerCase();
  };
  const homes = new Map(services.map((service) => [service, homeOf(service)]));
  return (service) => homes.get(service);
}
