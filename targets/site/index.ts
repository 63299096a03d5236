import { siblingModule } from '../../platform/files.ts';
import { type Target, ThrottlingChanged } from '../../platform/plugins/target.ts';
import { detectSite } from './detect.ts';
import { checkScript } from './journey.ts';
import { knowledgeOf, siteMemory } from './knowledge.ts';
import { createLighthouse } from './lighthouse/index.ts';

/** A site: measured by Lighthouse on a host like its own, and compared in a browser. */
export function createSite(): Target {
  const lighthouse = createLighthouse();
  return {
    detect: detectSite,
    sources: ({ fitness }) => fitness.lighthouse?.pages ?? [],
    goals: ({ fitness: { lighthouse: site } }) => [
      `Raise the ${site?.device} Lighthouse scores of ${site?.pages.join(', ')}`,
    ],
    fingerprint: lighthouse.fingerprint,

    async open(run, build, signal) {
      const side = await lighthouse.open(run, build, signal);
      const { saveFacts, saveReport } = knowledgeOf(run, build.commit);
      return {
        ...side,
        async sample(page, depth, throttling) {
          const { values, report, paintedByScript, audits, warnings } = await side.sample(page, depth, throttling);
          if (paintedByScript) throw new ThrottlingChanged();
          if (audits)
            await saveFacts(page, { audits, warnings, reportKey: report && (await saveReport(page, report)) });
          return values;
        },
      };
    },

    async compareBehaviour(run, { commits, folder, signal }) {
      // The gate's parsers are slow to load, and most commands never need them.
      const { compareSites } = await import('./behaviour/sites.ts');
      await using original = await run.build(commits.original, signal);
      await using other =
        commits.candidate === commits.original ? undefined : await run.build(commits.candidate, signal);
      using _busy = await run.machine.busy(signal);
      const began = performance.now();
      const found = await compareSites(run, { original, candidate: other ?? original }, folder, signal);
      return { ...found, seconds: (performance.now() - began) / 1000 };
    },
    recipes: siblingModule(import.meta.url, 'recipes/main'),

    async checkConfig(run) {
      const { enabled, journeys } = run.config.behaviour;
      for (const path of enabled ? journeys : []) await checkScript(run, path, 'behaviour.journeys');
    },

    memory: siteMemory,
    close: lighthouse.close,
  };
}
