import { posix } from 'node:path';
import type { Detected, Knowledge } from '../detector.ts';
import { isGeneric, nameFinder, nameKey, namesOf } from '../names.ts';
import { ABSENCE } from '../presence.ts';
import { cite, linkTarget } from '../read/files.ts';
import { lineIn } from '../read/markdown.ts';
import { fold } from './fields.ts';
import { DECISION, type DecisionRecord, isCarriedOut, stale } from './record.ts';

/** A record that does away with something is right to name what is gone. */
const REMOVAL =
  /\b(remov|retir|replac|drop|decommission|delet|deprecat|migrat|mov(e|ing)|switch|stop|merg|instead|no longer|not?\b|over\b|without)/i;
const SERVICE_FIELD = /^((affected |compose )?services?|applies to)$/;
const NAMED_SERVICE =
  /`([\w.-]+)`\s(?:compose\s)?(?:service|container|stack)\b|\b(?:service|container|stack)\s`([\w.-]+)`/gi;
const COMPOSE_FILE = /(^|\/)(docker-)?compose[\w.-]*\.ya?ml$/;

/** Accepted records about a service or stack that the repository no longer has. */
export async function subjectGone({ records, services, files, presence }: Knowledge): Promise<Detected[]> {
  const accepted = records.filter((record) => isCarriedOut(record) && !REMOVAL.test(record.title?.text ?? ''));
  if (accepted.length === 0 || services.length === 0 || presence.unseen) return [];
  const present = new Set([
    ...services.flatMap((service) => [...namesOf(service), nameKey(service.project.name)]),
    ...[...files.paths].map((path) => nameKey(posix.basename(path))),
  ]);
  const goneStacks = new Map([...(await presence.removed())].filter(([key]) => !present.has(key) && !isGeneric(key)));
  const goneStacksIn = nameFinder(goneStacks.keys());
  const absent = (name: string) =>
    /^[\w.-]+$/.test(name) && !/^(all|none|any)$/i.test(name) && !present.has(nameKey(name));

  function goneFrom(record: DecisionRecord): { name: string; line: number }[] {
    const { title, fields, doc } = record;
    const decided = doc.blocks.filter(
      ({ kind, under, text }) =>
        kind === 'paragraph' && under.some((heading) => DECISION.test(fold(heading))) && !REMOVAL.test(text),
    );
    return [
      ...fields
        .filter(({ key, text }) => SERVICE_FIELD.test(key) && absent(fold(text)))
        .map(({ text, line }) => ({ name: fold(text), line })),
      ...goneStacksIn(title?.text ?? '').map(({ key }) => ({
        name: goneStacks.get(key) ?? key,
        line: title?.line ?? 1,
      })),
      ...decided.flatMap((block) => [
        ...[...block.text.matchAll(NAMED_SERVICE)]
          .map((match) => ({ name: match[1] ?? match[2] ?? '', line: lineIn(block, match.index) }))
          .filter(({ name }) => absent(name)),
        ...block.links
          .map(({ url, text }) => ({
            name: linkTarget(record.path, url) ?? '',
            line: lineIn(block, block.text.indexOf(text)),
          }))
          .filter(
            ({ name }) =>
              COMPOSE_FILE.test(name) &&
              !files.paths.has(name) &&
              !files.paths.has(posix.dirname(name)) &&
              name.includes('/'),
          ),
      ]),
    ];
  }

  const suspects = accepted.map((record) => ({ record, named: goneFrom(record) }));
  // What may run under a longer name, or from a file that was not understood, is not gone.
  const mayBeDeclared = presence.mayRun(suspects.flatMap(({ named }) => named.map(({ name }) => name)));
  return suspects.flatMap(({ record, named }) => {
    const gone = named.find(({ name }) => !mayBeDeclared(name));
    if (!gone || !record.status) return [];
    const title = `${record.path} is accepted, but the repository no longer declares ${gone.name}`;
    const task = `Draft a record that supersedes ${record.path}, or declare ${gone.name} again.`;
    return [
      {
        ...stale(record, 55, [cite(record.doc.file, gone.line), record.status.citation], title, task),
        source: ABSENCE,
      },
    ];
  });
}
