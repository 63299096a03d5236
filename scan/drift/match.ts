import { parseImage } from '../readers/image.ts';
import type { Service } from '../readers/reader.ts';
import type { Container } from './snapshot.ts';

/** Finds the declared services that a container may be, by the surest sign that gives any. */
export function serviceFinder(services: Service[]): (container: Container) => Service[] {
  const byProject = Map.groupBy(services, ({ project, name }) => `${project.name}/${name}`);
  const byContainer = Map.groupBy(services, ({ containerName }) => containerName);
  const byDefaultName = Map.groupBy(services, ({ project, name }) => `${project.name}-${name}`.replaceAll('_', '-'));
  const byUnit = Map.groupBy(
    services.filter(({ unit }) => unit),
    ({ unit }) => unit,
  );
  const byName = Map.groupBy(services, ({ name }) => name);
  const projects = new Set(services.map(({ project }) => project.name));

  /** A stack may be deployed under another name, with `-p` or from a folder of another name. */
  function renamed({ project, service: labelled, name, image, swarm }: Container) {
    const service = swarm ? swarm.service.replace(`${project}_`, '') : labelled;
    if (project && projects.has(project)) return [];
    const namesakes = byName.get(service ?? name) ?? byName.get(/^.+?[-_](.+)[-_]\d+$/.exec(name)?.[1] ?? '') ?? [];
    if (new Set(namesakes.map((each) => each.project.name)).size > 1) return [];
    const isAlike = (declared?: string) => !declared || !image || parseImage(declared).name === parseImage(image).name;
    return namesakes.filter((each) => projects.size === 1 || isAlike(each.image?.value));
  }

  return (container) =>
    // An instance of a template unit has its own name after the `@`.
    byUnit.get(container.unit?.replace(/@.*(?=\.service$)/, '@')) ??
    byProject.get(`${container.project}/${container.service}`) ??
    byContainer.get(container.name) ??
    byDefaultName.get(container.swarm?.service.replaceAll('_', '-') ?? '') ??
    byDefaultName.get(container.name.replaceAll('_', '-').replace(/-\d+$/, '')) ??
    renamed(container);
}
