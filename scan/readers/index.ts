import type { Files } from '../read/files.ts';
import { isArchived, isTestData } from '../read/places.ts';
import { compose } from './compose/index.ts';
import { templatedCompose } from './compose/templated.ts';
import { helm } from './kubernetes/chart.ts';
import { kubernetes } from './kubernetes/index.ts';
import { quadlet } from './quadlet.ts';
import type { Reader, Service } from './reader.ts';

export const READERS: Reader[] = [compose, templatedCompose, quadlet, kubernetes, helm];

/** Gives each service the shortest label that tells it from the others. */
function labelled(services: Service[]): Service[] {
  const labels = [
    ({ name }: Service) => name,
    ({ name, project }: Service) => `${project.name}/${name}`,
    ({ name, project }: Service) => `${name} (${project.path})`,
  ].map((label) => {
    const groups = [...Map.groupBy(services, label)];
    const unique = groups.filter(([, all]) => new Set(all.map(({ project }) => project.path)).size === 1);
    return { label, unique: new Set(unique.map(([text]) => text)) };
  });
  return services.map((service) => ({
    ...service,
    label: labels.find(({ label, unique }) => unique.has(label(service)))?.label(service) ?? service.name,
  }));
}

/** Every service that the repository declares. Those of tests and archives explain a container, and are not expected. */
export const readServices = (files: Files, rootName: string): Service[] =>
  READERS.flatMap((reader) => labelled(reader.read(files, rootName))).map((service) =>
    isInUse(service) ? service : { ...service, runs: 'optional' },
  );

export const isInUse = ({ project }: Service) => !isTestData(project.path) && !isArchived(project.path);
