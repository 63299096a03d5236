import { hash } from 'node:crypto';
import { cpus, hostname } from 'node:os';
import type { Audit } from '../../domain/audits.ts';
import type { Marks } from '../../domain/measurement/ratchet.ts';
import type { Throttling } from '../../domain/measurement/results.ts';
import type { Sample, SideName } from '../../domain/measurement/samples.ts';
import type { Run } from '../../platform/runs/run.ts';
import { getJson, putJson } from '../../platform/store/store.ts';
import type { Reading } from '../../platform/target.ts';
import { mostTried } from '../../targets/site/behaviour/rules/controls.ts';
import type { Control } from '../../targets/site/behaviour/rules/observation.ts';

/**
 * What measuring has found out, stored by commit and not by candidate: a later gate may still veto a keep, and then
 * nothing here needs undoing.
 */

/** Enough to know the noise, and few enough to follow the machine as it changes. */
const SAMPLES_KEPT = { fast: 10, full: 3, input: 5 };

const digest = (text: string) => hash('sha256', text).slice(0, 12);

/** Raised when sites are served or sampled in another way, so that a run which is open across that measures afresh. */
const METHOD = 2;

/** By page. */
export type Throttlings = Record<string, Throttling>;

/** Names all that a timing depends on besides the commit. Samples that were taken under two conditions never meet. */
export const conditionsOf = (throttling: Throttlings) =>
  digest(JSON.stringify([hostname(), cpus().length, cpus()[0]?.model, METHOD, throttling]));

type PageFacts = Pick<Reading, 'audits' | 'warnings'> & { reportKey?: string };

/** What decides how a commit's page is sampled. */
interface Habits {
  /** For how long it stays active after its load, under each throttling that it has had. */
  activeMs?: Partial<Record<Throttling, number>>;
  /** Script paints it, or did on a commit that it was kept over. */
  needsApplied?: boolean;
}

/** The samples of a commit under some conditions, and the commits on which its guards were best. */
export function timingsOf({ store, key }: Run, commit: string, throttling: Throttlings) {
  const conditions = conditionsOf(throttling);
  const samplesKey = key('measurements', commit, `samples-${conditions}.json`);
  const marksKey = key('measurements', commit, 'marks.json');
  return {
    samples: async () => (await getJson<Sample[]>(store, samplesKey)) ?? [],
    async marks(): Promise<Marks> {
      const stored = await getJson<{ conditions?: string; marks: Marks }>(store, marksKey);
      if (stored?.conditions === conditions) return stored.marks;
      return Object.fromEntries(
        Object.entries(stored?.marks ?? {}).map(([metric, { commit }]) => [metric, { commit }]),
      );
    },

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
    saveMarks: (marks: Marks) => putJson(store, marksKey, { conditions, marks }),
  };
}

/** What is known of a commit's pages. */
export function knowledgeOf({ store, key }: Run, commit: string) {
  const file = (name: string) => key('measurements', commit, name);
  const factsKey = (source: string) => file(`page-${digest(source)}.json`);
  const habitsKey = (page: string) => file(`habits-${digest(page)}.json`);
  const habits = async (page: string) => (await getJson<Habits>(store, habitsKey(page))) ?? {};
  return {
    habits,
    addHabits: async (page: string, more: Habits) =>
      putJson(store, habitsKey(page), { ...(await habits(page)), ...more }),
    facts: (source: string) => getJson<PageFacts>(store, factsKey(source)),
    saveFacts: (source: string, facts: PageFacts) => putJson(store, factsKey(source), facts),
    async saveReport(source: string, html: string) {
      const reportKey = file(`lighthouse-${digest(source)}.html`);
      await store.put(reportKey, html);
      return reportKey;
    },
  };
}

/** The controls whose responses are timed on a page: chosen once in a run, so that no candidate can choose others. */
export function controlsOf({ store, key, config }: Run, page: string) {
  const controlsKey = key('measurements', `controls-${digest(page)}.json`);
  return {
    /** Before the choice, how many to choose. */
    read: async () => (await getJson<Control[]>(store, controlsKey)) ?? mostTried(config.behaviour.controls),
    save: (controls: Control[]) => putJson(store, controlsKey, controls),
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
