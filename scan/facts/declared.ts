import { posix } from 'node:path';
import type { Knowledge } from '../detector.ts';
import { nameKey, namesOf } from '../names.ts';
import { placement } from '../placement.ts';
import { type File, foldersAbove } from '../read/files.ts';
import { parseImage } from '../readers/image.ts';
import { isInUse } from '../readers/index.ts';
import { overlap } from '../readers/ports.ts';
import type { Cited, Service } from '../readers/reader.ts';
import { agree, type Claim, isComparable, isFirm, versionIn } from './claim.ts';

/** What one service's declaration says to a claim. `undefined` is that it cannot tell, as with the tag `latest`. */
type Answer = (Cited<string> & { agrees: boolean }) | undefined;

/** "Ubuntu 24.04" is most likely a host's or a guest's, whatever an image of that name has for a tag. */
const SYSTEMS = /^(windows|macos|ubuntu|debian|fedora|alpine|android|talos|proxmox)$/;

const hasNumber = ({ text }: File, number: number | string) => new RegExp(`(?<![\\d.])${number}(?!\\d)`).test(text);

function version(claim: Claim, { image }: Service): Answer {
  const { value, key, repository } = claim;
  const parsed = image && parseImage(image.value);
  const declared = versionIn(parsed?.tag);
  if (!image || !parsed || !declared || (repository && !`/${parsed.repository}`.endsWith(`/${repository}`)))
    return undefined;
  if (claim.form === 'phrase' && SYSTEMS.test(key)) return undefined;
  if (!isComparable(claim, declared) || (!isFirm(claim) && nameKey(parsed.name) !== key)) return undefined;
  return { value: declared, citations: image.citations, agrees: agree('version', value, declared) };
}

function port({ value, form }: Claim, { ports, files, workload }: Service, doc?: File): Answer {
  const published =
    ports?.flatMap((each) => (each.value.published ? [{ ...each, range: each.value.published }] : [])) ?? [];
  // `kubectl port-forward` gives a workload any port on localhost.
  if (published.length === 0 || (workload && form === 'url')) return undefined;
  const claimed: [number, number] = [Number(value), Number(value)];
  const agrees = published.some(
    ({ range, value }) => overlap(range, claimed) || (form !== 'url' && overlap(value.target, claimed)),
  );
  // A service may have more ports than it publishes: the doc is wrong only if it lacks the real ones, and compose never has this one.
  const another =
    !agrees &&
    doc &&
    (published.some(({ range }) => hasNumber(doc, range[0])) ||
      (form !== 'url' && files.some((file) => hasNumber(file, value))));
  if (another) return undefined;
  return {
    value: published.map(({ range }) => range[0]).join(', '),
    citations: published.flatMap(({ citations }) => citations),
    agrees,
  };
}

export type Declarations = ReturnType<typeof declarations>;

/** The compose files as a witness. */
export function declarations(knowledge: Knowledge) {
  const { files } = knowledge;
  const services = knowledge.services.filter(isInUse);
  const homeOf = placement(knowledge);
  const filed = services.flatMap((service) => {
    const folders = new Set([service.project.path, service.citation.path].flatMap(foldersAbove));
    const keys = new Set([...namesOf(service), nameKey(service.label), nameKey(service.project.name + service.name)]);
    return [...folders].flatMap((folder) => [...keys].map((key) => ({ folder, key, service })));
  });
  const index = Map.groupBy(filed, ({ folder, key }) => `${key} ${folder}`);
  const inFolder = Map.groupBy(services, ({ folder }) => folder);
  const populated = new Set(filed.map(({ folder }) => folder));
  const stacks = Map.groupBy(new Set(services.map(({ folder }) => folder)), (folder) =>
    nameKey(posix.basename(folder)),
  );

  /** The folder whose services a doc speaks of: the nearest that has any, or the stack that the doc is named after. */
  function scopeOf(path: string): string {
    const nearest = foldersAbove(path).find((folder) => populated.has(folder)) ?? '.';
    const { name, dir } = posix.parse(path);
    const isReadme = /^(readme|index)$/i.test(name);
    if (isReadme && (dir || '.') === nearest) return nearest;
    const [namesake, ...more] = stacks.get(nameKey(isReadme ? posix.basename(dir) : name)) ?? [];
    if (namesake && more.length === 0 && nearest === '.') return namesake;
    // The README of a folder without services is about that folder.
    return isReadme && !/(^|\/)(docs?|documentation|documents|wiki)(\/|$)/i.test(dir) ? dir : nearest;
  }

  function answer(claim: Claim, service: Service): Answer {
    const { attribute, value, citation } = claim;
    if (attribute === 'version') return version(claim, service);
    if (attribute === 'port')
      return port(claim, service, /\.ya?ml$/.test(citation.path) ? undefined : files.texts.get(citation.path));
    const home = attribute === 'host' && !service.workload && homeOf(service);
    return home
      ? { value: home, citations: service.host?.citations ?? [service.citation], agrees: home === value }
      : undefined;
  }

  return {
    scopeOf,
    names: filed.filter(({ folder }) => folder === '.').map(({ key }) => key),
    hosts: services.flatMap((service) => homeOf(service) ?? []),
    /** The services in a scope that have a claim's name. */
    candidates: ({ key }: Pick<Claim, 'key'>, scope: string) =>
      (index.get(`${key} ${scope}`) ?? []).map(({ service }) => service),
    /** The services of a folder that is one stack, its main one first. */
    stack(folder: string) {
      const own = nameKey(posix.basename(folder));
      const all = inFolder.get(folder) ?? [];
      const main =
        all.find((service) => namesOf(service).includes(own)) ?? (all.length === 1 && own ? all[0] : undefined);
      return main ? [main, ...all.filter((service) => service !== main)] : [];
    },
    answer,
  };
}
