import { PawlError } from '../../domain/reasons.ts';
import type { Knowledge } from '../detector.ts';
import { attempt, cite, type File, Unreadable } from '../read/files.ts';
import { entriesOf, itemsOf, parseYaml, textOf, type Yaml } from '../read/yaml.ts';
import { ATTRIBUTES, type Claim, entryClaims } from './claim.ts';

const DEFAULT_FILES = ['facts.yaml', 'facts.yml'];

function mapping(node: Yaml) {
  if (node.value instanceof Map) return [...entriesOf(node)];
  throw new Unreadable(`line ${node.line}: expected subjects with their facts, such as "postgres: { version: 18 }"`);
}

function factsOf(file: File, subject: string, name: string, node: Yaml): Claim[] {
  const attribute = ATTRIBUTES.find((each) => each === name.toLowerCase());
  if (!attribute) throw new Unreadable(`line ${node.line}: "${name}" is not one of ${ATTRIBUTES.join(', ')}`);
  return itemsOf(node).flatMap((item) => {
    const claims = entryClaims(subject, attribute, textOf(item) ?? '', cite(file, item.line));
    if (claims.length > 0) return claims;
    throw new Unreadable(`line ${item.line}: the ${attribute} of ${subject} is not a plain ${attribute}`);
  });
}

/** What the facts file states: `subject: { attribute: value }`. */
export function statedFacts({ files, config }: Knowledge): Claim[] {
  if (config.facts && !files.paths.has(config.facts)) {
    throw new PawlError('bad-config', `scan.facts names ${config.facts}, which is not in HEAD. Commit it first.`);
  }
  const [file] = (config.facts ? [config.facts] : DEFAULT_FILES).flatMap((path) => files.texts.get(path) ?? []);
  const read = (file: File) =>
    parseYaml(file)
      .filter(({ value }) => value)
      .flatMap(mapping)
      .flatMap(([subject, facts]) => mapping(facts).flatMap(([name, node]) => factsOf(file, subject, name, node)));
  return (file && attempt(files, file.path, () => read(file))) ?? [];
}
