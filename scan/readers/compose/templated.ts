import { posix } from 'node:path';
import { attempt } from '../../read/files.ts';
import { render, TEMPLATE_ENDING, UNKNOWN } from '../../read/template.ts';
import { parseYaml } from '../../read/yaml.ts';
import type { Cited, Reader, Service } from '../reader.ts';
import { COMPOSE_NAME, isTemplate, looksLikeCompose } from './index.ts';
import { loadProject } from './project.ts';

const { basename, dirname } = posix;

/** An Ansible role keeps its compose file in `templates/`. */
const folderOf = (path: string) => dirname(path).replace(/\/(templates|files)$/, '');

/** Compose files that Jinja or the like fills in. What a template computes, or holds under a condition, is unknown. */
export const templatedCompose: Reader = {
  wants: (path) => TEMPLATE_ENDING.test(path) && /compose|\.ya?ml\./i.test(basename(path)),

  read: (files, rootName) =>
    [...files.texts.values()].flatMap((file) => {
      const { path } = file;
      if (!/^services:/m.test(file.text) || !isTemplate(file)) return [];
      const { text, uncertain, partial } = render(file);
      const isNamed = COMPOSE_NAME.test(basename(path));
      const parse = () => parseYaml(file, { text, repeatedKeys: 'last wins' });
      const documents = attempt(isNamed ? files : { ...files, unreadable: [] }, path, parse);
      if (!documents || !(isNamed || looksLikeCompose(documents))) return [];

      const parsed = (other: string) => (other === path ? documents : undefined);
      const { services } = loadProject({ files, parsed, rootName }, [path], new Map(), folderOf(path));
      const named = services.filter(({ name }) => !name.includes(UNKNOWN));
      const isCertain = ({ citations }: Cited<unknown>) => !uncertain.has(citations[0]?.line ?? 0);
      return named.map((service): Service => {
        const { image, ports, project, citation, runs } = service;
        return {
          ...service,
          format: 'templated Compose',
          project: { ...project, partial: project.partial || partial || named.length < services.length },
          folder: folderOf(path),
          image: image && isCertain(image) ? image : undefined,
          // A line of the template's own may add a port to those that are written out.
          ports: uncertain.size === 0 ? ports : undefined,
          runs: uncertain.has(citation.line) ? 'optional' : runs,
        };
      });
    }),
};
