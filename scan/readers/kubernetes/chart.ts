import { posix } from 'node:path';
import { attempt, cite, type File, type Files, foldersAbove } from '../../read/files.ts';
import { child, itemsOf, parseYaml, type Yaml } from '../../read/yaml.ts';
import { parseImage } from '../image.ts';
import type { Reader, Service } from '../reader.ts';
import { imagesInValues } from './images.ts';
import { appFolder, KUSTOMIZATION, known } from './manifests.ts';

const CHART = /(^|\/)Chart\.yaml$/;
const VALUES = /(^|[/._-])values[\w.-]*\.ya?ml$/;

const installsChart = ({ path, text }: File) =>
  CHART.test(path) || (KUSTOMIZATION.test(path) && /^helmCharts:/m.test(text));

/** Values beside no chart are for one that something else installs. They may be out of use. */
function servicesOf(file: File, root: Yaml | undefined, values: Yaml[]): Service[] {
  const inflated = itemsOf(child(root, 'helmCharts'));
  const charts = installsChart(file) ? [root, ...itemsOf(child(root, 'dependencies')), ...inflated] : [];
  const folder = appFolder(file.path);
  const name = folder === '.' ? charts.map((chart) => known(chart, 'name')).find(Boolean) : posix.basename(folder);
  if (!root || !name || known(root, 'type') === 'library') return [];
  const base: Service = {
    name,
    label: name,
    format: 'Helm',
    project: { name, path: file.path, partial: true },
    folder,
    citation: cite(file, (child(inflated[0] ?? root, 'name') ?? root).line),
    files: [file, ...values.map((each) => each.file)],
    dependsOn: [],
    runs: charts.length > 0 ? 'always' : 'optional',
    staysUp: true,
    workload: { kind: 'Chart', name },
  };
  const images = [...values, ...inflated.map((chart) => child(chart, 'valuesInline'))].flatMap(imagesInValues);
  const aliases = charts.flatMap((chart) => known(chart, 'name') ?? []).filter((alias) => alias !== 'app-template');
  return [
    { ...base, aliases },
    ...images.map(({ image }) => ({ ...base, name: `${name}-${parseImage(image.value).name}`, image, isPart: true })),
  ];
}

function read(files: Files): Service[] {
  const texts = [...files.texts.values()];
  const charts = texts.filter(installsChart);
  const charted = new Set(charts.map(({ path }) => appFolder(path)));
  const released = new Set(
    texts.filter(({ text }) => /^kind: HelmRelease/m.test(text)).map(({ path }) => appFolder(path)),
  );
  const values = Map.groupBy(
    texts.filter(({ path }) => VALUES.test(path)),
    ({ path }) => foldersAbove(path).find((folder) => charted.has(folder) || released.has(folder)) ?? appFolder(path),
  );
  const loose = [...values].flatMap(([folder, all]) =>
    charted.has(folder) || released.has(folder) ? [] : all.slice(0, 1),
  );
  // Values are often templates, and no loss.
  const parsed = (file: File) =>
    attempt(CHART.test(file.path) ? files : { unreadable: [] }, file.path, () => parseYaml(file)) ?? [];
  return [...charts, ...loose].flatMap((file) =>
    servicesOf(file, parsed(file)[0], (values.get(appFolder(file.path)) ?? []).flatMap(parsed)),
  );
}

/** Charts that the repository keeps or that Kustomize inflates, with the images of all their values files. */
export const helm: Reader = {
  wants: (path) => CHART.test(path) || VALUES.test(path) || KUSTOMIZATION.test(path),
  read,
};
