import type { Notice } from '../../domain/events.ts';
import type { Throttling } from '../../domain/measurement/results.ts';
import { shortDigest } from '../../platform/digest.ts';
import type { Target, Throttlings } from '../../platform/plugins/target.ts';
import type { RunConfig, RunFiles } from '../../platform/runs/run.ts';
import { getJson, putJson } from '../../platform/store/store.ts';
import { mostTried } from './behaviour/rules/controls.ts';
import type { Control } from './behaviour/rules/observation.ts';
import type { Reading } from './lighthouse/protocol.ts';

type PageFacts = Pick<Reading, 'audits' | 'warnings'> & { reportKey?: string };

/** What decides how a commit's page is sampled. */
interface Habits {
  /** For how long it stays active after its load, under each throttling that it has had. */
  activeMs?: Partial<Record<Throttling, number>>;
  /** Script paints it, or did on a commit that it was kept over. */
  needsApplied?: boolean;
}

/** What is known of a commit's pages. */
export function knowledgeOf({ store, key }: RunFiles, commit: string) {
  const file = (name: string) => key('measurements', commit, name);
  const factsKey = (source: string) => file(`page-${shortDigest(source)}.json`);
  const habitsKey = (page: string) => file(`habits-${shortDigest(page)}.json`);
  const habits = async (page: string) => (await getJson<Habits>(store, habitsKey(page))) ?? {};
  return {
    habits,
    addHabits: async (page: string, more: Habits) =>
      putJson(store, habitsKey(page), { ...(await habits(page)), ...more }),
    facts: (source: string) => getJson<PageFacts>(store, factsKey(source)),
    saveFacts: (source: string, facts: PageFacts) => putJson(store, factsKey(source), facts),
    async saveReport(source: string, html: string) {
      const reportKey = file(`lighthouse-${shortDigest(source)}.html`);
      await store.put(reportKey, html);
      return reportKey;
    },
  };
}

/** The controls whose responses are timed on a page: chosen once in a run, so that no candidate can choose others. */
export function controlsOf({ store, key, config }: RunConfig & RunFiles, page: string) {
  const controlsKey = key('measurements', `controls-${shortDigest(page)}.json`);
  return {
    /** Before the choice, how many to choose. */
    read: async () => (await getJson<Control[]>(store, controlsKey)) ?? mostTried(config.behaviour.controls),
    save: (controls: Control[]) => putJson(store, controlsKey, controls),
  };
}

/** What full samples of a commit showed, for each configured page that has had one. */
async function factsByPage(run: RunConfig & RunFiles, commit: string): Promise<[string, PageFacts][]> {
  const { facts } = knowledgeOf(run, commit);
  const pages = run.config.fitness.lighthouse?.pages ?? [];
  const found = await Promise.all(pages.map(facts));
  return pages.flatMap((page, index) => (found[index] ? [[page, found[index]]] : []));
}

const slowerMethod = (page: string) =>
  `Script paints ${page}, so its throttling is applied and not simulated. Its samples take longer.`;

const pagesWithApplied = (throttling: Throttlings) =>
  Object.keys(throttling).filter((page) => throttling[page] === 'applied');

export const siteMemory: NonNullable<Target['memory']> = {
  // Once either commit's page has needed applied throttling, both get it.
  async throttling(run, commits) {
    const { pages = [], throttling: chosen } = run.config.fitness.lighthouse ?? {};
    const found: Throttlings = {};
    for (const page of pages) {
      const habits = await Promise.all(Object.values(commits).map((commit) => knowledgeOf(run, commit).habits(page)));
      found[page] = chosen ?? (habits.some(({ needsApplied }) => needsApplied) ? 'applied' : 'simulated');
    }
    return found;
  },

  async read(run, commit, throttling = {}) {
    const pages = await factsByPage(run, commit);
    const methods = run.config.fitness.lighthouse?.throttling ? [] : pagesWithApplied(throttling).map(slowerMethod);
    const messages = new Set([...methods, ...pages.flatMap(([, { warnings }]) => warnings)]);
    return {
      audits: pages.flatMap(([, { audits = [] }]) => audits),
      reports: Object.fromEntries(pages.flatMap(([page, { reportKey }]) => (reportKey ? [[page, reportKey]] : []))),
      notices: [...messages].map((message): Notice => ({ code: 'notice', message })),
    };
  },

  // A baseline from another way of serving does not show which hosts the start's pages use.
  async isStartOutdated(run) {
    const { habits } = knowledgeOf(run, run.start);
    const measured = await Promise.all((await factsByPage(run, run.start)).map(([page]) => habits(page)));
    return measured.some(({ activeMs }) => !activeMs);
  },

  async passOn(run, { before, after }, measured, throttling) {
    const winner = knowledgeOf(run, after);
    for (const page of pagesWithApplied(throttling)) await winner.addHabits(page, { needsApplied: true });
    // Pages that were not measured are served exactly as before.
    for (const [page, facts] of await factsByPage(run, before))
      if (!measured.includes(page)) await winner.saveFacts(page, facts);
  },
};
