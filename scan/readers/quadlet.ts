import { posix } from 'node:path';
import { attempt, cite, type File, type Files, Unreadable } from '../read/files.ts';
import { render, TEMPLATE_ENDING } from '../read/template.ts';
import { parsePort } from './ports.ts';
import type { Cited, Reader, Service } from './reader.ts';

const { basename, dirname, join } = posix;

const UNIT = /^(.+)\.(container|kube|pod|image|build)$/;
const DROP_IN = /(^|[/.])container\.d\/[^/]+\.conf$/;
/** systemd fills in specifiers and variables on the host. */
const COMPUTED = /[%$]/;

interface Setting extends Cited<string> {
  /** `Section.Key` */
  key: string;
  isKnown: boolean;
}

const unitName = (path: string) => basename(path).replace(TEMPLATE_ENDING, '');

function settingsOf(file: File): Setting[] {
  const { text, uncertain } = render(file);
  let [section, continued] = ['', ''];
  return text.split('\n').flatMap((written, index) => {
    if (/^\s*[#;]/.test(written)) return [];
    const line = continued + written.trim();
    continued = line.endsWith('\\') ? `${line.slice(0, -1)} ` : '';
    section = /^\[(.+)\]$/.exec(line)?.[1] ?? section;
    const [, name, assigned = ''] = /^([\w-]+)\s*=\s*(.*)/.exec(line) ?? [];
    if (continued || !name) return [];
    const value = assigned.replace(/^"(.*)"$/, '$1');
    const isKnown = !COMPUTED.test(value) && !uncertain.has(index + 1);
    return [{ key: `${section}.${name}`, value, citations: [cite(file, index + 1)], isKnown }];
  });
}

/** An empty assignment clears those before it. */
function all(settings: Setting[], key: string): Setting[] {
  const found = settings.filter((each) => each.key === key);
  return found.slice(found.findLastIndex(({ value }) => !value) + 1);
}

const last = (settings: Setting[], key: string) =>
  all(settings, key)
    .slice(-1)
    .find(({ isKnown }) => isKnown);

function portsOf(settings: Setting[], section: string): Service['ports'] {
  const isOpaque = ({ key, value }: Setting) =>
    (key === `${section}.Network` && value === 'host') ||
    (key === `${section}.PodmanArgs` && /(^|\s)(-p|--publish|--net)/.test(value));
  const ports = all(settings, `${section}.PublishPort`).map(({ value, citations, isKnown }) => {
    const port = isKnown && parsePort(value);
    return port ? { value: port, citations } : undefined;
  });
  return !settings.some(isOpaque) && ports.every((port) => port !== undefined) ? ports : undefined;
}

function read(files: Files): Service[] {
  const texts = [...files.texts.values()];
  const units = texts.filter(({ path }) => UNIT.test(unitName(path)));
  const byPath = new Map(units.map((file) => [join(dirname(file.path), unitName(file.path)), file]));
  const dropIns = Map.groupBy(
    texts.filter(({ path }) => DROP_IN.test(path)),
    ({ path }) => dirname(path),
  );

  function serviceOf(file: File, name: string, section: 'Container' | 'Kube'): Service[] {
    const folder = dirname(file.path);
    const line = file.lines.findIndex((text) => text.trim() === `[${section}]`) + 1;
    // Other tools use these endings too, as in `Dockerfile.container`.
    if (!line && !/^\[\w+\]/m.test(file.text)) return [];
    if (!line) throw new Unreadable(`it has no [${section}] section`);
    const parts = [
      file,
      ...['container.d', `${name}.container.d`].flatMap((dir) => dropIns.get(join(folder, dir)) ?? []),
    ];
    const settings = parts.flatMap(settingsOf);
    const sibling = (unit = '') => [byPath.get(join(folder, unit)) ?? []].flat().flatMap(settingsOf);
    const written = last(settings, 'Container.Image');
    const image = UNIT.test(written?.value ?? '') ? last(sibling(written?.value), 'Image.Image') : written;
    const pod = all(settings, 'Container.Pod').at(-1)?.value;
    const podName = pod?.replace(/\.pod$/, '');
    const ports = pod ? portsOf(sibling(pod), 'Pod') : portsOf(settings, section);
    const isNamed = all(settings, 'Container.ContainerName').length > 0;
    const needs = ['Requires', 'Wants', 'BindsTo'].flatMap((key) => all(settings, `Unit.${key}`));
    const isJob = last(settings, 'Service.Type')?.value === 'oneshot' || files.paths.has(join(folder, `${name}.timer`));
    const runs = isJob ? 'job' : 'always';
    return [
      {
        name,
        label: name,
        format: 'Quadlet',
        project: { name: podName ?? name, path: file.path, partial: false },
        folder: folder.replace(/\/(templates|files)$/, ''),
        citation: cite(file, line),
        files: parts,
        image: image && { value: image.value, citations: image.citations },
        containerName: isNamed ? last(settings, 'Container.ContainerName')?.value : `systemd-${name}`,
        aliases: podName ? [podName] : [],
        // The ports of a `.kube` unit may also be in its manifest.
        ports: section === 'Kube' ? undefined : ports,
        dependsOn: needs.flatMap(({ value }) => value.split(/\s+/)).map((unit) => unit.replace(/\.\w+$/, '')),
        runs: name.endsWith('@') ? 'optional' : runs,
        staysUp: Boolean(ports?.length) || last(settings, 'Service.Restart')?.value === 'always',
        unit: `${last(settings, `${section}.ServiceName`)?.value ?? name}.service`,
      },
    ];
  }

  return units.flatMap((file) => {
    const [, name = '', type] = UNIT.exec(unitName(file.path)) ?? [];
    if (type !== 'container' && type !== 'kube') return [];
    return attempt(files, file.path, () => serviceOf(file, name, type === 'kube' ? 'Kube' : 'Container')) ?? [];
  });
}

/** Podman's `.container` and `.kube` units, with their drop-ins and the pods and images that they name. */
export const quadlet: Reader = {
  wants: (path) => (UNIT.test(unitName(path)) && !/^(meson|\w*file)\./i.test(basename(path))) || DROP_IN.test(path),
  read,
};
