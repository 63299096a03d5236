import { hash } from 'node:crypto';
import { cpus, hostname } from 'node:os';
import type { Audit } from '../../domain/audits.ts';
import type { Marks } from '../../domain/measurement/ratchet.ts';
import type { Sample, SideName } from '../../domain/measurement/samples.ts';
import type { Run } from '../run.ts';
import { getJson, putJson } from '../store/store.ts';
import type { Reading } from './signal.ts';

/**
 * What measuring has found out, stored by commit and not by candidate: a later gate may still veto a keep, and then
 * nothing here needs undoing.
 */

/** Enough to know the noise, and few enough to follow the machine as it changes. */
const SAMPLES_KEPT = { fast: 10, full: 3 };

const digest = (text: string) => hash('sha256', text).slice(0, 12);

/** Timings from two machines must never meet. */
export const machineId = () => digest(`${hostname()} ${cpus().length} ${cpus()[0]?.model}`);

type PageFacts = Pick<Reading, 'audits' | 'warnings'> & { reportKey?: string };

export function knowledgeOf({ store, key }: Run, commit: string) {
  const file = (name: string) => key('measurements', commit, name);
  const samplesKey = file(`samples-${machineId()}.json`);
  const marksKey = file('marks.json');
  const factsKey = (source: string) => file(`page-${digest(source)}.json`);
  return {
    samples: async () => (await getJson<Sample[]>(store, samplesKey)) ?? [],
    async marks(): Promise<Marks> {
      const { machine, marks = {} } = (await getJson<{ machine: string; marks: Marks }>(store, marksKey)) ?? {};
      if (machine === machineId()) return marks;
      return Object.fromEntries(Object.entries(marks).map(([metric, { commit }]) => [metric, { commit }]));
    },
    facts: (source: string) => getJson<PageFacts>(store, factsKey(source)),

    /** Replaces the samples with the latest of one side of a log. */
    saveSamples(log: Sample[], side: SideName) {
      const own = log.filter((sample) => sample.side === side);
      const latest = own.filter(({ source, depth }, index) => {
        const later = own.slice(index + 1).filter((other) => other.source === source && other.depth === depth);
        return later.length < SAMPLES_KEPT[depth];
      });
      const stored = latest.map((sample): Sample => ({ ...sample, side: 'before', stage: 'stored' }));
      return putJson(store, samplesKey, stored);
    },
    saveMarks: (marks: Marks) => putJson(store, marksKey, { machine: machineId(), marks }),
    saveFacts: (source: string, facts: PageFacts) => putJson(store, factsKey(source), facts),
    async saveReport(source: string, html: string) {
      const reportKey = file(`lighthouse-${digest(source)}.html`);
      await store.put(reportKey, html);
      return reportKey;
    },
  };
}

/** What full samples of a commit showed, for each configured page that has had one. */
export async function factsByPage(run: Run, commit: string): Promise<[string, PageFacts][]> {
  const { facts } = knowledgeOf(run, commit);
  const pages = run.config.fitness.lighthouse?.pages ?? [];
  const found = await Promise.all(pages.map(facts));
  return pages.flatMap((page, index) => (found[index] ? [[page, found[index]]] : []));
}

/** The store keys of Lighthouse's reports on a commit, by page. */
export const reportsOf = async (run: Run, commit: string): Promise<Record<string, string>> =>
  Object.fromEntries(
    (await factsByPage(run, commit)).flatMap(([page, { reportKey }]) => (reportKey ? [[page, reportKey]] : [])),
  );

/** The Lighthouse audits that the start or a kept commit fails. Empty where no page is measured. */
export const readAudits = async (run: Run, commit: string): Promise<Audit[]> =>
  (await factsByPage(run, commit)).flatMap(([, { audits = [] }]) => audits);
