import { controlsOf, knowledgeOf } from '../../../candidates/measure/knowledge.ts';
import type { Throttling } from '../../../domain/measurement/results.ts';
import type { Depth } from '../../../domain/measurement/samples.ts';
import { PawlError } from '../../../domain/reasons.ts';
import type { FitnessSignal, Reading } from '../../../platform/target.ts';
import { siteConfig } from '../tab.ts';
import { unmeasurable } from './failures.ts';
import { fingerprintFolder } from './fingerprint.ts';
import type { SampleRequest } from './protocol.ts';
import { createSampler } from './sampler.ts';

/** On pawl's own static server this audit faults only that server, which no change to the site can mend. */
const ABOUT_THE_HOST = 'document-latency-insight';

/** Lighthouse's own words, which a harmless value of `copy` must not garble. */
const OWN_WORDS = ['id', 'category', 'page', 'use', 'tag'];

/** A page can show whatever its server knows, so every text from it is masked. */
const masked = (reading: Reading, mask: (text: string) => string): Reading =>
  JSON.parse(JSON.stringify(reading), (key, value) =>
    typeof value === 'string' && !OWN_WORDS.includes(key) ? mask(value) : value,
  );

export function createLighthouseSignal(): FitnessSignal {
  const sampler = createSampler();
  return {
    async fingerprint(run, build) {
      const { serve } = siteConfig(run);
      return serve === undefined ? undefined : fingerprintFolder(run, build, serve);
    },

    async open(run, build, signal) {
      const config = siteConfig(run);
      const { hostSite } = await import('../host/index.ts');
      const hosted = await hostSite(run, build, signal);
      const known = knowledgeOf(run, build.commit);
      const mask = (text: string) => run.confinement.mask(text);
      const retaken = new Set<string>();
      const visited = new Set<string>();

      async function take(request: Omit<SampleRequest, 'site' | 'device' | 'coldServer'>): Promise<Reading> {
        const { page, depth, throttling } = request;
        const coldServer = config.start !== undefined && !visited.has(page);
        visited.add(page);
        // Applied throttling is a pace of its own.
        hosted.prepare({ paced: depth !== 'input' && throttling === 'simulated', writes: depth !== 'input' });
        const whole = { ...request, site: hosted.site, device: config.device, coldServer };
        const reading = await sampler.sample(whole, config.timeout, signal).catch((error) => {
          throw error instanceof PawlError ? new PawlError(error.code, mask(error.message)) : error;
        });
        return masked(reading, mask);
      }

      async function sampleInput(page: string, throttling: Throttling): Promise<Reading> {
        const { read, save } = controlsOf(run, page);
        const controls = await read();
        const activeMs = (await known.habits(page)).activeMs?.simulated;
        const reading = await take({ page, depth: 'input', throttling, activeMs, controls });
        if (!Array.isArray(controls)) await save(reading.controls ?? []);
        return reading;
      }

      async function sampleLoad(page: string, depth: Depth, throttling: Throttling): Promise<Reading> {
        const { activeMs, needsApplied } = await known.habits(page);
        const isFirst = activeMs?.[throttling] === undefined;
        // Most candidates lose on their first sample, and how their pages paint is then of no interest.
        const isOfInterest = !isFirst || build.commit === run.start;
        const probesPaint =
          isOfInterest && needsApplied === undefined && throttling === 'simulated' && !config.throttling;
        const advises = depth === 'full' && (isFirst || !(await known.facts(page)));
        const request = { page, depth, throttling, activeMs: activeMs?.[throttling], probesPaint, advises };
        const fetched = hosted.fetches();
        const first = await take(request);
        // A file that came from its real host came at another pace than it will from the recording.
        const isRetaken = hosted.fetches() > fetched && !retaken.has(page);
        if (isRetaken) retaken.add(page);
        const reading = isRetaken ? await take(request) : first;
        // Without that host's files the page only seems faster. The behaviour gate would say so, and ask a person.
        if (hosted.refused.size > 0 && !run.config.behaviour.enabled)
          throw unmeasurable(
            page,
            `it uses hosts that the starting commit does not: ${mask([...hosted.refused].join(', '))}.`,
          );
        if (isFirst) await known.addHabits(page, { activeMs: { ...activeMs, [throttling]: reading.activeMs } });
        if (probesPaint) await known.addHabits(page, { needsApplied: reading.paintedByScript });
        const audits = reading.audits?.filter(({ id }) => config.start || id !== ABOUT_THE_HOST);
        return { ...reading, audits, warnings: [...hosted.warnings().map(mask), ...reading.warnings] };
      }

      return {
        sample: (page, depth, throttling = 'simulated') =>
          depth === 'input' ? sampleInput(page, throttling) : sampleLoad(page, depth, throttling),
        [Symbol.asyncDispose]: () => hosted[Symbol.asyncDispose](),
      };
    },

    close: sampler.close,
  };
}
