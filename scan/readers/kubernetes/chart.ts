import { posix } from 'node:path';
import { attempt, cite, type File, type Files, foldersAbove } from '../../read/files.ts';
import { child, itemsOf, parseYaml } from '../../read/yaml.ts';
import { parseImage } from '../image.ts';
import type { Reader, Service } from '../reader.ts';
import { imagesInValues } from './images.ts';
import { appFolder, known } from './manifests.ts';

const CHART = /(^|\/)Chart\.yaml$/;
const VALUES = /(^|[/._-])values[\w.-]*\.ya?ml$/;

function servicesOf(files: Files, file: File, values: File[]): Service[] {
  const [chart] = attempt(files, file.path, () => parseYaml(file)) ?? [];
  const node = child(chart, 'name');
  if (!node || known(chart, 'type') === 'library') return [];
  const folder = appFolder(file.path);
  const name = (folder === '.' ? known(node) : posix.basename(folder)) ?? '';
  const dependencies = itemsOf(child(chart, 'dependencies')).map((each) => known(each, 'name'));
  const base: Service = {
    name,
    label: name,
    format: 'Helm',
    project: { name, path: file.path, partial: true },
    folder,
    citation: cite(file, node.line),
    files: [file, ...values],
    dependsOn: [],
    runs: 'always',
    staysUp: true,
    workload: { kind: 'Chart', name },
  };
  const images = values
    .flatMap((each) => attempt({ unreadable: [] }, each.path, () => parseYaml(each)) ?? [])
    .flatMap(imagesInValues);
  const aliases = [known(node), ...dependencies].flatMap((alias) => (alias && alias !== 'app-template' ? alias : []));
  return [
    { ...base, aliases },
    ...images.map(({ image }) => ({ ...base, name: `${name}-${parseImage(image.value).name}`, image, isPart: true })),
  ];
}

/** Charts that the repository keeps itself, with the images of all their values files. */
export const helm: Reader = {
  wants: (path) => CHART.test(path) || VALUES.test(path),

  read(files) {
    const texts = [...files.texts.values()];
    const charts = texts.filter(({ path }) => CHART.test(path));
    const folders = new Set(charts.map(({ path }) => appFolder(path)));
    const values = Map.groupBy(
      texts.filter(({ path }) => VALUES.test(path)),
      ({ path }) => foldersAbove(path).find((folder) => folders.has(folder)),
    );
    return charts.flatMap((file) => servicesOf(files, file, values.get(appFolder(file.path)) ?? []));
  },
};
